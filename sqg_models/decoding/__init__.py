"""Beam search, sampling and teacher forcing for the word-level models. Uses `inputs`, `settings` and `hardware`."""
