"""A user's own conversations, in a table with a row per turn."""
