"""Questions about anyone's own text: finding or picking answers, asking, and checking what was asked."""
