"""The dataset folder: building it, writing it, reading it, and what it holds in figures."""
