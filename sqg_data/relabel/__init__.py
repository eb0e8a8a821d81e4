"""The rules that keep a turn with a span of its passage, or delete it (Chai and Wan 2020, section 3)."""

from sqg_data.relabel.repair import repair_questions
from sqg_data.relabel.rules import relabel

__all__ = ["relabel", "repair_questions"]
