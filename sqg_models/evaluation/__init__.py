"""Scores for generated questions. Only `recovery` needs torch, and only when it is asked for.

Each metric has two functions: one gives a row of counts for each question, and one turns summed rows into a score.
So any subset or resample of the questions is scored by summing its rows, without reading the text again.
"""
