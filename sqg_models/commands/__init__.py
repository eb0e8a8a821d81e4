"""The commands of `sqg`."""
