"""Running a local Label Studio for a project or a rating study."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotation.channels.label_studio.link import own_server
from annotation.channels.label_studio.server import Server
from annotation.core.records import StrPath
from annotation.project.state.store import Project
from annotation.ratings.store import Study


@contextmanager
def serve(project: StrPath, *, port: int = 8080, environment: Path | None = None) -> Iterator[Server]:
    """Run Label Studio inside a `with` block, where `push`, `pull` and `audit` need no address and no token.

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
        yield server


@contextmanager
def serve_ratings(study: StrPath, *, port: int = 8080, environment: Path | None = None) -> Iterator[Server]:
    """Run Label Studio inside a `with` block, where `push_ratings` and `pull_ratings` need no address and no token.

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
        yield server
