"""Neural building blocks that several models share. Uses `inputs` and `hub`.

One shape vocabulary holds everywhere: B rows, S source words, T target words, V question words, D a hidden size,
H heads, N tokens of all rows end to end. In every mask, True means a real position that may be attended to.
"""
