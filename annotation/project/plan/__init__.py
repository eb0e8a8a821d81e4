"""Planning a project: what is assumed or measured, the curve of errors against hours, and the plan for a budget.

Uses `audit` and what is below it.
"""
