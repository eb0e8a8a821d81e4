"""A run's folder on disk: its record, checkpoints and training state. Uses `models` and the layers below it."""
