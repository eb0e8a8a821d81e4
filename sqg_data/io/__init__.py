"""Reading and writing files of any content: formats, limits, atomic writes. Uses only `errors`."""
