"""`sqg ask` on files and folders: reading them, sharing out and resuming the work, and writing each format.

The prose comes from `sqg_data.documents`, and the questions from `asking`.
"""
