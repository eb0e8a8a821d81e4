"""Flagging and rewriting the kept questions that deletions leave without their context."""

from sqg_data.relabel.repair.questions import repair_questions

__all__ = ["repair_questions"]
