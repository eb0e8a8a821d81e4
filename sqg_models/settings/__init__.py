"""Typed settings: how they are read and checked, and those of training and decoding. Uses no other folder."""
