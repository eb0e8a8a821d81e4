"""Running a local Label Studio for a project or a rating study."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from annotation.channels.label_studio.link import own_server
from annotation.channels.label_studio.server import Server
from annotation.core.notices import notice_lines
from annotation.core.records import StrPath
from annotation.project.state.store import Project
from annotation.ratings.recording import PulledRatings
from annotation.ratings.store import Study
from annotation.workflows.pull import Pulled, pull
from annotation.workflows.ratings import pull_ratings
from sqg_data.errors import SqgError
from sqg_data.progress import note
from sqg_data.terminal import printable


@contextmanager
def serve(project: StrPath, *, port: int = 8080, environment: Path | None = None) -> Iterator[Server]:
    """Run Label Studio inside a `with` block, where `push`, `pull` and `audit` need no address and no token.

    The finished work is pulled before the server stops.

    Args:
        project: The project's folder, which also keeps the server's data.
        port: The port to listen on, at 127.0.0.1.
        environment: The Python environment where Label Studio is installed on first use. By default, in your cache.

    Returns:
        A context manager that gives the server's `url`, and the `invitation` link with which people sign up.

    Example:
        >>> import annotation
        >>> _ = annotation.create_project("served-project", "sqg-dataset", ["a1", "a2", "a3"])
        >>> with annotation.serve("served-project"):  # doctest: +SKIP
        ...     handouts = annotation.push("served-project", via="label-studio")
    """
    with Project.open(project) as opened, own_server(opened, port, environment) as server:
        try:
            yield server
        finally:
            _pull_once_more(lambda: pull(project, url=server.url))


@contextmanager
def serve_ratings(study: StrPath, *, port: int = 8080, environment: Path | None = None) -> Iterator[Server]:
    """Run Label Studio inside a `with` block, where `push_ratings` and `pull_ratings` need no address and no token.

    The scores are pulled before the server stops.

    Args:
        study: The study's folder, which also keeps the server's data.
        port: The port to listen on, at 127.0.0.1.
        environment: The Python environment where Label Studio is installed on first use. By default, in your cache.

    Returns:
        A context manager that gives the server's `url`, and the `invitation` link with which people sign up.

    Example:
        >>> import annotation, pandas, sqg_data
        >>> passage = next(sqg_data.Dataset("sqg-dataset").passages("test"))
        >>> rows = [{"passage_id": passage.id, "turn_id": turn.turn_id, "question": "Why?"} for turn in passage.turns]
        >>> pandas.DataFrame(rows).to_json("why.jsonl", orient="records", lines=True)
        >>> _ = annotation.create_ratings("served-study", "why.jsonl", "sqg-dataset", ["r1"], passages=1)
        >>> with annotation.serve_ratings("served-study"):  # doctest: +SKIP
        ...     handouts = annotation.push_ratings("served-study", via="label-studio")
    """
    with Study.open(study) as opened, own_server(opened, port, environment) as server:
        try:
            yield server
        finally:
            _pull_once_more(lambda: pull_ratings(study, url=server.url))


def _pull_once_more(collect: Callable[[], Pulled | PulledRatings]) -> None:
    """Work that is left on a stopped server would be missing from every report."""
    try:
        pulled = collect()
    except SqgError as error:
        note(printable(f"Warning: the last pull is incomplete. Serve and pull again to get the rest. {error}"))
        return
    note(f"Pulled before stopping: {pulled.new:,} new, {pulled.changed:,} changed.")
    for line in notice_lines(pulled.notices):
        note(printable(line))
