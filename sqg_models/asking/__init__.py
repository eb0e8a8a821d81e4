"""`sqg ask`: questions about the user's own text, from picking answers to checking the questions.

Uses `generation` and the layers below it.
"""
