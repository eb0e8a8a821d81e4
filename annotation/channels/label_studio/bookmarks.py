"""How far each queue has been read, so that a pull costs what is new. All times are the server's own."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from pydantic import BaseModel

from annotation.core.database import Database

_COMMIT_DELAY = timedelta(seconds=30)  # the server stamps a change before it can be listed


class Bookmark(BaseModel):
    """Every task last changed before `since` is stored, and so are those `seen` as of the time given.

    Their answers were judged with these `accounts` as the person's. `importing` is an import that may not have ended.
    """

    since: datetime | None = None
    seen: dict[int, datetime] = {}
    accounts: list[int] = []
    importing: int | None = None

    def unread(self, listed: Mapping[int, datetime]) -> list[int]:
        """`listed` has the tasks changed from `since` on, and when. Returns those not stored as they now are."""
        return [task for task, changed in listed.items() if self.seen.get(task) != changed]

    def after(self, listed: Mapping[int, datetime], seconds_to_list: float) -> "Bookmark":
        """The bookmark once `listed` is stored. It stays far enough back to catch what changed during the listing."""
        if not self.unread(listed):
            return self
        since = max(listed.values()) - timedelta(seconds=seconds_to_list) - _COMMIT_DELAY
        since = max(since, self.since or since)
        seen = {task: changed for task, changed in listed.items() if changed >= since}
        return self.model_copy(update={"since": since, "seen": seen})


def load_bookmark(database: Database, place: str) -> Bookmark:
    position = database.value("SELECT position FROM bookmarks WHERE place = ? ORDER BY bookmark DESC", place)
    return Bookmark.model_validate_json(position or "{}")


def save_bookmark(database: Database, place: str, **changes: object) -> None:
    """Change some of a bookmark's fields. A push and a pull, which may run at once, change different ones."""
    with database.transaction():
        last = load_bookmark(database, place)
        if (changed := last.model_copy(update=changes)) != last:
            database.add("bookmarks", place=place, position=changed.model_dump_json())
