"""Annotation by spreadsheet. `files` writes any kind of task; `forms` and `exchange` are about projects."""
