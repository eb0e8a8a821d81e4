"""The dual-graph model (Chai & Wan 2020) and the parts that only it uses. Start with `model`."""
