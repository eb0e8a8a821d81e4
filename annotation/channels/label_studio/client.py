"""A client for Label Studio's SDK. Every failure becomes a one-line error, which never holds the token."""

import json
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from annotation.channels.label_studio.results import ServerTask
from sqg_data.addresses import checked_url
from sqg_data.errors import SqgError
from sqg_data.io.validation import validate
from sqg_data.progress import track
from sqg_data.terminal import printable

TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"
MODEL_VERSION = "sqg"  # the server pre-fills only predictions of the project's own model version
TASKS_PER_REQUEST = 500

_IDS_PER_ADDRESS = 250  # some web servers refuse an address of over 4 KB
_LONGEST_TITLE = 50
_SECONDS_TO_IMPORT = 1800
_LONGEST_POLL_SECONDS = 10
_TAG = re.compile(r"\[(sqg [^\]]+)\]")


@dataclass(frozen=True)
class Queue:
    """A Label Studio project for one person and kind of task. It is found again by the `tag` in its description.

    Titles are not unique, and an id would be lost if the reply to the creating request never came.
    """

    tag: str
    title: str
    config: str
    instructions: str  # HTML


class Client:
    """Takes a legacy token or a personal access token. `started_by` is the command to advise if it is down."""

    def __init__(self, url: str, token: str, started_by: str = "sqg-data project serve") -> None:
        from label_studio_sdk import LabelStudio  # slow to import

        from annotation.channels.label_studio.transport import TIMEOUT_SECONDS, Session

        self.url = checked_url(url)
        self._token = token.strip()
        self._started_by = started_by
        self._has_members = True  # until the server says otherwise
        if not re.fullmatch(r"[\w.\-]+", self._token, re.ASCII):
            raise SqgError(f"{TOKEN_VARIABLE} is not a token. Copy it again from Account & Settings on the server.")
        with self._translating_errors():
            self._sdk: Any = LabelStudio(
                base_url=self.url,
                api_key=self._token,
                httpx_client=Session(self.url),
                timeout=TIMEOUT_SECONDS,
                max_retries=0,  # the SDK would repeat an import that timed out, though the server still completes it
            )

    def queues(self) -> list[tuple[str, int]]:
        """The tag and id of each of our server projects, oldest first."""
        with self._translating_errors():
            found = [(_TAG.search(each.description or ""), each.id) for each in self._sdk.projects.list(page_size=100)]
        return sorted(((match[1], number) for match, number in found if match), key=lambda queue: queue[1])

    def create(self, queue: Queue) -> int:
        with self._translating_errors():
            created = self._sdk.projects.create(
                description=f"Press Label All Tasks. [{queue.tag}]",
                show_instruction=True,
                maximum_annotations=1,
                model_version=MODEL_VERSION,
                **_settings(queue),
            )
            return int(created.id)

    def update(self, number: int, queue: Queue) -> None:
        with self._translating_errors():
            self._sdk.projects.update(id=number, **_settings(queue))

    def add_members(self, number: int, accounts: Iterable[int]) -> None:
        """The paid editions show a project only to its members. The free one has none, and replies 404."""
        from label_studio_sdk.core.api_error import ApiError

        with self._translating_errors():
            for account in accounts if self._has_members else ():
                try:
                    self._sdk.projects.members.add(id=number, user=account)
                except ApiError as error:
                    if error.status_code in (404, 405):
                        self._has_members = False
                    elif error.status_code not in (400, 409):  # a member already
                        raise

    def open_tasks(self, number: int) -> list[ServerTask]:
        unanswered = [_filter("total_annotations", "equal", 0), _filter("cancelled_annotations", "equal", 0)]
        return self._tasks(number, unanswered, fields="all")

    def answered_at(self, number: int, since: datetime | None) -> dict[int, datetime]:
        """By id: when each answered task last changed, if that was at or after `since`."""
        filters = [_filter("total_annotations", "greater", 0)]
        filters += [_filter("updated_at", "greater_or_equal", since)] if since else []
        tasks = self._tasks(number, filters, fields="task_only", include="id,updated_at")
        return {task.id: task.updated_at for task in tasks}

    def tasks(self, number: int, ids: Sequence[int]) -> list[ServerTask]:
        parts = [ids[first : first + _IDS_PER_ADDRESS] for first in range(0, len(ids), _IDS_PER_ADDRESS)]
        parts_done = track(parts, "Reading answers", len(parts))
        return [task for part in parts_done for task in self._tasks(number, [], part, fields="all")]

    def start_import(self, number: int, tasks: Sequence[dict[str, Any]]) -> int | None:
        """The free edition imports at once. The paid ones return an id, for `await_import`."""
        with self._translating_errors():
            pending: int | None = self._sdk.projects.import_tasks(id=number, request=tasks).import_
        return pending

    def await_import(self, number: int, pending: int) -> str | None:
        """Wait until an import ends, and return the server's reason if it failed."""
        from label_studio_sdk.core.api_error import ApiError

        waited = 0.0
        while waited < _SECONDS_TO_IMPORT:
            with self._translating_errors():
                try:
                    state = self._sdk.tasks.create_many_status(id=number, import_pk=pending)
                except ApiError as error:
                    if error.status_code == 404:
                        return "it has no record of the import"
                    raise
            if state.status == "completed":
                return None
            if state.status == "failed":
                return printable(" ".join((state.error or "no reason given").split())[:200])
            pause = min(max(waited / 2, 0.2), _LONGEST_POLL_SECONDS)
            time.sleep(pause)
            waited += pause
        raise SqgError(f"{self.url} is still importing tasks. Run this again later: nothing is sent twice.")

    def replace_data(self, task: ServerTask, data: dict[str, Any]) -> None:
        with self._translating_errors():
            self._sdk.tasks.update(id=str(task.id), data=data)

    def skip(self, task: ServerTask) -> None:
        """Take a task out of its queue. Unlike a deleted one, it can still be submitted from an open screen."""
        with self._translating_errors():
            self._sdk.annotations.create(id=task.id, result=[], was_cancelled=True)

    def delete(self, number: int, tasks: Sequence[ServerTask]) -> None:
        """Delete tasks, except any that somebody has begun since they were listed."""
        untouched = [_filter("total_annotations", "equal", 0), _filter("draft_exists", "equal", False)]
        with self._translating_errors():
            for first in range(0, len(tasks), TASKS_PER_REQUEST):
                ids = [task.id for task in tasks[first : first + TASKS_PER_REQUEST]]
                self._sdk.actions.create(
                    id="delete_tasks",
                    project=number,
                    filters={"conjunction": "and", "items": untouched},
                    selected_items={"all": False, "included": ids},
                )

    def emails(self) -> dict[int, str]:
        with self._translating_errors():
            return {user.id: user.email or "" for user in self._sdk.users.list()}

    def invitation(self) -> str:
        with self._translating_errors():
            return f"{self.url}/user/signup/?token={self._sdk.organizations.invites.get_invite_link().token}"

    def page_of(self, number: int) -> str:
        """The link that opens the next task at once."""
        return f"{self.url}/projects/{number}/data?labeling=1"

    def _tasks(
        self, number: int, filters: list[dict[str, Any]], ids: Sequence[int] = (), **options: str
    ) -> list[ServerTask]:
        """Pages by id: page numbers would shift as people work. An export leaves a copy on the server's disk."""
        selection = {"selectedItems": {"all": False, "included": ids}} if ids else {}
        tasks: list[ServerTask] = []
        while not ids or len(tasks) < len(ids):
            last = tasks[-1].id if tasks else 0
            conditions = {"conjunction": "and", "items": [*filters, _filter("id", "greater", last)]}
            query = json.dumps({"filters": conditions, "ordering": ["tasks:id"], **selection}, separators=(",", ":"))
            with self._translating_errors():
                page = self._sdk.tasks.list(project=number, query=query, page_size=TASKS_PER_REQUEST, **options).items
                fresh = [self._checked(task) for task in page if task.id > last]
            if not fresh:
                break
            tasks += fresh
        return tasks

    def _checked(self, task: Any) -> ServerTask:
        fields = {name: value for name in ServerTask.model_fields if (value := getattr(task, name, None)) is not None}
        return validate({"data": {}, "annotations": [], **fields}, ServerTask, f"{self.url}, task {task.id}")

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        import httpx
        from label_studio_sdk.core.api_error import ApiError
        from label_studio_sdk.core.parse_error import ParsingError

        # The SDK's errors quote headers, so they are not chained.
        try:
            yield
        except ApiError as error:
            raise SqgError(
                f"{self.url}: {_http_error_message(error.status_code, error.body)}".replace(self._token, "…")
            ) from None
        except httpx.TimeoutException:
            raise SqgError(f"{self.url} did not reply in time. Run the command again: nothing is sent twice.") from None
        except httpx.HTTPError as error:
            raise SqgError(f"{self.url} {self._connection_problem(str(error))}") from None
        except SqgError:
            raise
        except (ParsingError, ValueError, TypeError, AttributeError):  # the SDK does not check a reply's shape
            raise SqgError(f"{self.url} does not reply as Label Studio does. Check --url.") from None

    def _connection_problem(self, cause: str) -> str:
        if match := re.search(r"certificate verify failed: ([^(]+)", cause):
            return (
                f"has a certificate that is not trusted ({printable(match[1].strip(' .'))}). "
                "If your own authority signed it, set SSL_CERT_FILE to that authority's PEM file."
            )
        if "[SSL" in cause:
            return "does not speak HTTPS. Check --url."
        return f"cannot be reached. Start it ({self._started_by}) or check --url, and run this again."


def _http_error_message(status: int | None, body: object) -> str:
    detail = str(body.get("validation_errors") or body.get("detail", "")) if isinstance(body, dict) else ""
    if status == 401 and "legacy" in detail.casefold():
        return (
            f"legacy tokens are switched off (401). Set {TOKEN_VARIABLE} to a personal access token, "
            "or allow legacy tokens under Organization > API Tokens Settings."
        )
    if status in (401, 403):
        return f"the token was refused ({status}). Set {TOKEN_VARIABLE} to one from Account & Settings on the server."
    return f"the server replied {status} {detail[:200]}".rstrip() + ". Check --url and the server, and run this again."


def _settings(queue: Queue) -> dict[str, Any]:
    """What every push sets, so that a queue of an earlier release gets today's screen."""
    return {
        "title": queue.title[:_LONGEST_TITLE],
        "label_config": queue.config,
        "expert_instruction": queue.instructions,
        "is_published": True,
        "enable_empty_annotation": False,
        "show_skip_button": False,  # only a push skips tasks,
        "skip_queue": "IGNORE_SKIPPED",  # and nobody is shown them afterwards
    }


def _filter(column: str, operator: str, value: bool | int | datetime) -> dict[str, Any]:
    """A condition of the server's data manager."""
    condition = {"filter": f"filter:tasks:{column}", "operator": operator}
    if isinstance(value, datetime):
        return condition | {"type": "Datetime", "value": f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"}
    return condition | {"type": "Boolean" if isinstance(value, bool) else "Number", "value": value}
