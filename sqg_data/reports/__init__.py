"""Inspecting a finished dataset: `validate`, `show` and `stats --html`. Uses `dataset` and `building`."""
