"""The source formats, a file or a folder each. Uses `building`, `relabel` and `io`.

To add one, follow `marco.py`: `read_NAME` yields `Conversation`s, and `build_from_NAME` hands it to `build_dataset`.
Then name it in `commands/build.py`, `cli.py`, `__init__.pyi`, and the sources' import contract in `pyproject.toml`.
"""
