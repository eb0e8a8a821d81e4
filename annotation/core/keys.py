"""A task's key in sheets and on screens, as in `T17-9C2E41AB`: a number to look it up by, and a digest of what it is.

The digest catches a typing error, and a sheet from another project. It also tells apart two tasks that got the same
number, one before and one after a restore from a backup. Tasks of format 1 keep their short keys, as in `T17-9C2E`.
"""

import hashlib
import json
import re

_KEY = re.compile(r"T(\d{1,18})-(?:[0-9A-F]{4}){1,2}")


def task_key(uid: str, number: int, *identity: object) -> str:
    digest = hashlib.blake2b(json.dumps([uid, number, *identity]).encode(), digest_size=4).hexdigest()
    return f"T{number}-{digest.upper()}"


def short_key(uid: str, task: int) -> str:
    check = hashlib.blake2b(f"{uid} {task}".encode(), digest_size=2).hexdigest()
    return f"T{task}-{check.upper()}"


def number_in(key: str) -> int | None:
    """None if `key` does not have the form of a key."""
    match = _KEY.fullmatch(key.upper())
    return int(match[1]) if match else None
