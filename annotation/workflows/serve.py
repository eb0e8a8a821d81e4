"""A project's own server."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotation.channels.label_studio.link import own_server
from annotation.channels.label_studio.server import Server
from annotation.project.state.store import ProjectPath, open_project


@contextmanager
def serve(project: ProjectPath, *, port: int = 8080, environment: Path | None = None) -> Iterator[Server]:
    """Run Label Studio for the length of the block. `push`, `pull` and `audit` then need no address and no token.

    It is installed in `environment` on first use, and keeps its data in the project's folder.
    """
    with open_project(project) as opened, own_server(opened, port, environment) as server:
        yield server
