"""An annotation project, whatever the channel: `state`, then `tasks`, `create`, and on top `audit` and `reports`.

Uses `agreement` and `core`.
"""
