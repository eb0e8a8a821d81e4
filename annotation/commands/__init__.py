"""The commands `project`, `agreement` and `audit` of `sqg-data`."""
