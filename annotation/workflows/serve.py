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
    """Run Label Studio for the length of the block. `push`, `pull` and `audit` then need no address and no token.

    It is installed in `environment` on first use, and keeps its data in the project's folder.
    """
    with Project.open(project) as opened, own_server(opened, port, environment) as server:
        yield server


@contextmanager
def serve_ratings(study: StrPath, *, port: int = 8080, environment: Path | None = None) -> Iterator[Server]:
    """."""
    with Study.open(study) as opened, own_server(opened, port, environment) as server:
        yield server
