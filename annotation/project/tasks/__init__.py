"""The life of a task: assigning it, issuing it, showing it, and parsing and recording its answer. Uses `state`."""
