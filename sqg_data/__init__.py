"""Datasets for sequential question generation: read a source, decide each turn, store the result.

    sources/ ─▶ conversations ─▶ relabel/ ─▶ decisions ─▶ dataset/ ─▶ reports/, exports.py
    └──────────────────── building/ runs these steps ─────────────┘

`commands/` is the command line, `io/` reads and writes files, `chat/` talks to chat servers, and `english/` holds word
lists. The other modules are small foundations that all three packages use: `records` is the place to start.

The public API is listed in `__init__.pyi`. Each name is imported on first use, which keeps the commands quick to start.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
