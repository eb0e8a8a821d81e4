"""Starting the server."""

import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import uvicorn

from sqg_data.errors import SqgError
from sqg_models.documents.model import Model
from sqg_models.runs.run import Checkpoint
from sqg_models.serving.routes import make_app

LOOPBACK = "127.0.0.1"


def serve(
    run: str | Path = "builtin",
    *,
    port: int = 8642,
    check: bool = False,
    checkpoint: Checkpoint = "best",
    settings: Mapping[str, object] | None = None,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Serve a page and JSON routes for asking about documents, on this machine alone, until Ctrl-C.

    Args:
        run: A run's folder, a builtin's name, or `api:MODEL` for a model on a chat server.
        port: The port on 127.0.0.1. With 0, any free one.
        check: Whether to check every question with a QA model, even where the run would not.
        checkpoint: Which weights to use: the "best" on validation, or the "last".
        settings: As for `Asker`.
        on_ready: Is called with the page's address, once the model is loaded.

    Example:
        >>> import sqg_models, webbrowser
        >>> sqg_models.serve("sqg-run", on_ready=webbrowser.open)  # doctest: +SKIP
    """

    def model(standalone: bool) -> Model:
        return Model(run, check, checkpoint, {**(settings or {}), **({"standalone": True} if standalone else {})})

    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise SqgError(f"Port {port} is in use, or is not yours to open. Name another with --port.") from error
    with listener, suppress(KeyboardInterrupt):
        asker_for = cache(lambda standalone: model(standalone).load())
        asker_for(False)
        server = uvicorn.Server(uvicorn.Config(make_app(model(False).name, asker_for), log_level="warning", ws="none"))
        on_ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        server.run([listener])
