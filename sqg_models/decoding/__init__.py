"""One search for every model that works in words."""
