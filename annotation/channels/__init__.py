"""The ways to carry work to annotators and back. Uses `project`, `ratings` and `core`.

To add one, subclass `base.Channel` in a new module or folder here, and give it a line in `registry.CHANNELS`. `inbox`
collects from every channel. `terminal` is not one: it prompts the manager and stores the answers at once. Nor is
`chat`, which has a model answer.
"""
