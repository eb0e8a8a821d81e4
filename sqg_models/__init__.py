"""Train, run and score sequential question generators.

The public API is listed in `__init__.pyi`. Each name is imported on first use, which keeps the commands quick to start.
"""

import os

import lazy_loader

# Read once, when torch loads. By default an idle OpenMP thread spins for milliseconds, which on a busy machine starves
# the very thread that it waits for. A short spin still bridges the gaps between operations on an idle one.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
