"""The pipeline that every source shares: split, deduplicate, decide the turns in parallel, write.

Start at `pipeline`. Uses `dataset`, and knows no source format.
"""
