"""Question rewriting: resolving the ellipses and pronouns whose antecedent was in a deleted turn.

Start at `questions`. Uses `english`, and never `spans`.
"""
