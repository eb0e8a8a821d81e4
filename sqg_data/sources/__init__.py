"""Readers of outside formats, one file each, and the plumbing for files, JSON and tables that they share."""
