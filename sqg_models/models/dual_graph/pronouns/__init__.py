"""Coarse-to-fine generation (Chai & Wan, section 4.7): placeholders for pronouns, and filling them in."""
