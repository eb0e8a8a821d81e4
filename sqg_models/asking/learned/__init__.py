"""The learned picker: a small network that scores a passage's phrases by how likely a reader is to ask about them."""
