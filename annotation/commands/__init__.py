"""The commands `project`, `agreement`, `audit` and `ratings` of `sqg-data`: thin wrappers of the public API."""
