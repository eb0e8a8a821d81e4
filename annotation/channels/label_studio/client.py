"""A client for Label Studio's SDK. Every failure becomes a one-line error, which never holds the token."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from annotation.channels.label_studio.results import ServerTask
from sqg_data.errors import SqgError
from sqg_data.io.validation import validate

TOKEN_VARIABLE = "LABEL_STUDIO_API_KEY"
MODEL_VERSION = "sqg"  # the server pre-fills only predictions of the project's own model version

_TIMEOUT_SECONDS = 300
_TASKS_PER_REQUEST = 500
_LONGEST_TITLE = 50
_TAG = re.compile(r"\[(sqg [^\]]+)\]")


@dataclass(frozen=True)
class Queue:
    """A Label Studio project for one person and kind of task. It is found again by the `tag` in its description.

    Titles are not unique, and an id would be lost if the reply to the creating request never came.
    """

    tag: str
    title: str
    config: str
    instructions: Sequence[str]


class Client:
    """Takes a legacy token or a personal access token. `started_by` is the command to advise if it is down."""

    def __init__(self, url: str, token: str, started_by: str = "sqg-data project serve") -> None:
        from label_studio_sdk import LabelStudio  # slow to import

        self.url = checked_url(url)
        self._token = token.strip()
        self._started_by = started_by
        if not re.fullmatch(r"[\w.\-]+", self._token, re.ASCII):
            raise SqgError(f"{TOKEN_VARIABLE} is not a token. Copy it again from Account & Settings on the server.")
        with self._translating_errors():
            # The SDK would repeat an import that timed out, though the server still completes it.
            self._sdk: Any = LabelStudio(
                base_url=self.url, api_key=self._token, timeout=_TIMEOUT_SECONDS, max_retries=0
            )

    def queues(self) -> list[tuple[str, int]]:
        """The tag and id of each of our server projects, oldest first."""
        with self._translating_errors():
            found = [(_TAG.search(each.description or ""), each.id) for each in self._sdk.projects.list(page_size=100)]
        return sorted(((match[1], number) for match, number in found if match), key=lambda queue: queue[1])

    def create(self, queue: Queue) -> int:
        with self._translating_errors():
            created = self._sdk.projects.create(
                title=queue.title[:_LONGEST_TITLE],
                description=f"Press Label All Tasks. [{queue.tag}]",
                label_config=queue.config,
                expert_instruction=_paragraphs(queue.instructions),
                show_instruction=True,
                show_skip_button=False,  # in a project for one person, a skipped task would never come back
                maximum_annotations=1,
                model_version=MODEL_VERSION,
            )
        return int(created.id)

    def update_instructions(self, number: int, queue: Queue) -> None:
        with self._translating_errors():
            self._sdk.projects.update(id=number, expert_instruction=_paragraphs(queue.instructions))

    def tasks(self, number: int) -> list[ServerTask]:
        # An export is quicker, but leaves a copy on the server's disk each time.
        with self._translating_errors():
            listed = self._sdk.tasks.list(project=number, page_size=_TASKS_PER_REQUEST, fields="all")
            return [self._checked(task) for task in listed]

    def add_tasks(self, number: int, tasks: Sequence[dict[str, Any]]) -> None:
        with self._translating_errors():
            for first in range(0, len(tasks), _TASKS_PER_REQUEST):
                self._sdk.projects.import_tasks(id=number, request=tasks[first : first + _TASKS_PER_REQUEST])

    def withdraw(self, task: ServerTask) -> None:
        """Delete a task, unless somebody has begun it since it was listed."""
        with self._translating_errors():
            if self._checked(self._sdk.tasks.get(id=str(task.id))).is_untouched:
                self._sdk.tasks.delete(id=str(task.id))

    def emails(self) -> dict[int, str]:
        with self._translating_errors():
            return {user.id: user.email or "" for user in self._sdk.users.list()}

    def invitation(self) -> str:
        with self._translating_errors():
            return f"{self.url}/user/signup/?token={self._sdk.organizations.invites.get_invite_link().token}"

    def page_of(self, number: int) -> str:
        """The link that opens the next task at once."""
        return f"{self.url}/projects/{number}/data?labeling=1"

    def _checked(self, task: Any) -> ServerTask:
        fields = {name: getattr(task, name, None) or [] for name in ("annotations", "drafts")}
        return validate({"id": task.id, "data": task.data, **fields}, ServerTask, f"{self.url}, task {task.id}")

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
        except httpx.HTTPError:
            raise SqgError(
                f"{self.url} cannot be reached. Start it ({self._started_by}) or check --url, and run this again."
            ) from None
        except (ParsingError, ValueError):
            raise SqgError(f"{self.url} does not reply as Label Studio does. Check --url.") from None


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        is_sound = False
    if not is_sound or parts.username is not None or parts.query or parts.fragment:  # the address is stored
        raise SqgError("--url must be the server's bare address, with no password or token: http://127.0.0.1:8080")
    return url.rstrip("/")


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


def _paragraphs(lines: Sequence[str]) -> str:
    return "".join(f'<p style="margin-bottom:0.7em">{html.escape(line)}</p>' for line in lines)
