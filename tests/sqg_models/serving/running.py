from contextlib import contextmanager
from queue import Queue
from threading import Thread
from unittest.mock import patch

import uvicorn

import sqg_models


@contextmanager
def running_server(run):
    """The address of `sqg_models.serve`, in a thread of this process, which has made the slow imports already."""
    started, servers = Queue(), []

    class Stoppable(uvicorn.Server):
        def __init__(self, config):
            super().__init__(config)
            servers.append(self)

    def serve():
        try:
            sqg_models.serve(run, port=0, on_ready=started.put)
        except Exception as error:
            started.put(error)

    thread = Thread(target=serve, daemon=True)
    with patch.object(uvicorn, "Server", Stoppable):
        thread.start()
        if isinstance(address := started.get(), Exception):
            raise address
    try:
        yield address
    finally:
        servers[0].should_exit = True
        thread.join()
