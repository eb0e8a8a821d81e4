"""The Label Studio channel: `channel` sends and fetches, and the `*_screens` and `configs/` lay out the tasks.

Uses no other channel.
"""
