"""`sqg evaluate` and `sqg compare`: scores for a split, with baselines, intervals and significance tests.

The scores themselves are in `metrics`. Only `answer_recovery` needs torch, and only when it is asked for.
"""
