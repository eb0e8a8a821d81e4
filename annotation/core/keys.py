"""A task's key in sheets and on screens: its number with a checksum, as in `T17-9C2E`.

The checksum catches a typing error, or a sheet from another project.
"""

import hashlib
import re

_KEY = re.compile(r"T(\d{1,18})-[0-9A-F]{4}")


def task_key(uid: str, task: int) -> str:
    check = hashlib.blake2b(f"{uid} {task}".encode(), digest_size=2).hexdigest()
    return f"T{task}-{check.upper()}"


def task_number(uid: str, key: str) -> int | None:
    """None if `key` was not made with `uid`."""
    match = _KEY.fullmatch(key.upper())
    return int(match[1]) if match and task_key(uid, int(match[1])) == match[0] else None
