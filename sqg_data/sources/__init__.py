"""The source formats, a file or a folder each. Uses `building`, `relabel` and `io`.

To add one, follow `marco.py`: `read_NAME` yields `Conversation`s, and `build_from_NAME` hands it to `build_dataset`.
docs/architecture.md lists the places that then name it.
"""
