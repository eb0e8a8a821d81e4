"""A reverse proxy on loopback, which stands for a user's own: it may speak TLS, add a path prefix, or answer itself."""

import json
import socket
import ssl
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple

import httpx

_NOT_PASSED_ON = {"connection", "content-length", "content-encoding", "transfer-encoding", "accept-encoding", "origin"}


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def make_certificate(folder):
    """A self-signed certificate for 127.0.0.1, in one file with its key."""
    file = folder / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=127.0.0.1"
    files = ["-keyout", folder / "key.pem", "-out", file]
    subprocess.run(
        [*command.split(), "-addext", "subjectAltName=IP:127.0.0.1", *files], check=True, capture_output=True
    )
    file.write_text(file.read_text() + (folder / "key.pem").read_text())
    return file


def forward(request, upstream):
    return httpx.request(
        request.method,
        upstream + request.path,
        headers=request.headers,
        content=request.body,
        timeout=120,
        trust_env=False,
        verify=False,  # the upstream speaks plain HTTP, and loading certificates is slow
    )


def tasks_in(reply):
    return json.loads(reply.content).get("tasks", []) if reply.request.url.path == "/api/tasks/" else []


@contextmanager
def gateway(answer, certificate=None, prefix=""):
    """Yield the address at which `answer` turns each `Request`, less the prefix, into an `httpx.Response`."""

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(self.command, self.path.removeprefix(prefix), _passed_on(self.headers.items()), body)
            reply = answer(request) if self.path.startswith(prefix) else httpx.Response(404)
            self.send_response_only(reply.status_code)
            for name, value in _passed_on(reply.headers.multi_items()).items():
                self.send_header(name, value)
            self.send_header("Content-Length", len(reply.content))
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_POST = do_PATCH = do_DELETE = relay  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}{prefix}"
        finally:
            server.shutdown()


def _passed_on(headers):
    return {name: value for name, value in headers if name.lower() not in _NOT_PASSED_ON}
