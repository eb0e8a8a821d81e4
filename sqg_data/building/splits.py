"""Hash-based splits. Only a passage's text (or article) and the seed decide, so adding passages moves no other."""

import hashlib
from dataclasses import dataclass

from sqg_data.errors import SqgError
from sqg_data.records import Split

DEFAULT_SHARE = 0.1

_ASCII_WHITE_SPACE = bytes(code for code in range(128) if chr(code).isspace())


def fingerprint(text: str) -> bytes:
    """A hash that ignores case and white space."""
    if text.isascii():  # the same bytes, several times faster
        squeezed = text.encode().lower().translate(None, _ASCII_WHITE_SPACE)
    else:
        squeezed = "".join(text.casefold().split()).encode()
    return hashlib.blake2b(squeezed, digest_size=16).digest()


@dataclass(frozen=True, slots=True)
class Splitter:
    """Hashes a text to [0, 1). Validation takes the low end and test the high, so the two shares are independent."""

    validation_share: float
    test_share: float
    seed: int

    def __post_init__(self) -> None:
        if not (self.validation_share >= 0 and self.test_share >= 0 and self.validation_share + self.test_share < 1):
            raise SqgError(
                f"A validation share of {self.validation_share} and a test share of {self.test_share} are impossible. "
                "Give shares of 0 or more that add up to less than 1."
            )

    def split_of(self, text_fingerprint: bytes) -> Split:
        digest = hashlib.blake2b(b"%d:%b" % (self.seed, text_fingerprint), digest_size=6).digest()
        point = int.from_bytes(digest) / 256 ** len(digest)
        if point < self.validation_share:
            return "validation"
        return "test" if point >= 1 - self.test_share else "train"
