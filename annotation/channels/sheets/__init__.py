"""The spreadsheet channel (XLSX and CSV): `channel` sends and reads, and the `*_forms` lay out the rows.

Uses no other channel.
"""
