"""Neural building blocks that several models share. Uses `inputs` and `hub`.

One shape vocabulary holds everywhere: B rows, S source words, T target words, V question words, D a hidden size,
H heads, N tokens of all rows, concatenated. In every mask, True is a real position and False is padding.
"""
