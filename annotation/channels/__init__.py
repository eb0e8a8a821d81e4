"""The ways to carry work to annotators and back, a folder each. Uses `project`, `ratings` and `core`.

To add one, subclass `base.Channel` in a new module or folder here, and give it a line in `registry.CHANNELS`.
"""
