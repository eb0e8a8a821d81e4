"""Scores of a question against its reference. Uses no other folder, and no torch."""
