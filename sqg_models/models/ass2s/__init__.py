"""ASs2s (Kim et al. 2019), and its answer separation."""
