"""File formats, size limits, atomic writes, and the checks on where a command may write."""
