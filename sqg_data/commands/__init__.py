"""The commands of `sqg-data` that build and inspect datasets. Each parses options, calls a function, and prints."""
