"""The rules that keep a turn with a span of its passage, or delete it (Chai and Wan 2020, section 3).

`spans/` finds the span, and `repair/` rewrites the questions that deletions break. Uses `english`, `text`, `quotes`
and `records`, and touches no file.
"""

from sqg_data.relabel.deciders import keep_and_repair, keep_given_spans, relabel

__all__ = ["keep_and_repair", "keep_given_spans", "relabel"]
