"""The rules that keep a turn with a span of its passage, or delete it (Chai and Wan 2020, section 3).

`spans/` finds the span, and `repair/` rewrites the questions that deletions break. Uses `english`, `text` and
`records`, and touches no file.
"""

from sqg_data.relabel.deciders import decide_free_form, decide_given_spans
from sqg_data.relabel.given_spans import keep_given_spans
from sqg_data.relabel.rules import relabel

__all__ = ["decide_free_form", "decide_given_spans", "keep_given_spans", "relabel"]
