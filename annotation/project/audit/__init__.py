"""What an audit examines: samples of batches, or the decisions of the rules. Uses `create` and what is below it.

`state.batches` says when a batch passes, and `workflows.review` runs the audit.
"""
