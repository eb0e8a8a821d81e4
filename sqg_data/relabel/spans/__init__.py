"""Aligning a free-form answer with a span of its passage. Start at `search`. Uses `english`, and never `repair`."""
