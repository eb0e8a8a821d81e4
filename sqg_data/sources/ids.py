"""What identifies a passage and its turns when the source leaves that out."""

import hashlib

UNKNOWN_SOURCE = "unknown"
WIKIPEDIA = "wikipedia"
MAX_TURN_ID = 2**31 - 1  # what a dataset's integer columns hold


def derived_id(passage: str) -> str:
    """An id that depends on the text alone, so it survives reordering a file or changing its format."""
    return hashlib.sha256(passage.encode("utf-8", "surrogatepass")).hexdigest()[:16]
