"""The commands of `sqg-data` that build and inspect datasets."""
