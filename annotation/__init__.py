"""Perfecting a dataset with people: vote, mark spans and rewrite, audit, export (Chai and Wan 2020, section 3).

`ratings` has people judge generated questions by the same means.

The public API is listed in `__init__.pyi`. Each name is imported on first use, which keeps the commands quick to start.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
