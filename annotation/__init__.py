"""The human work that perfects a dataset."""
