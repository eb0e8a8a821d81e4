"""Running a local Label Studio: from an environment of its own, on loopback, and with telemetry off."""

import os
import re
import secrets
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Thread

from filelock import FileLock, Timeout

from annotation.channels.label_studio.client import Client
from sqg_data.errors import SqgError
from sqg_data.progress import note

VERSION = "1.23.2"
ENVIRONMENT_VARIABLE = "SQG_LABEL_STUDIO"
DATA_FOLDER = "label-studio"

_HOST = "127.0.0.1"
_SERVICE_ACCOUNT = "sqg-service@localhost"
_SECONDS_TO_START = 600
_PYTHONS = ("3.13", "3.12", "3.11", "3.10")  # the server imports `pkgutil.find_loader`, which 3.14 removed
# The server reads bare variables such as HOST, PORT and DEBUG as its settings, so it is given only these.
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TEMP", "SYSTEMROOT", "USERPROFILE", "LOCALAPPDATA")
_SETTINGS = {
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
}


@dataclass(frozen=True)
class Server:
    """A running server. Anybody who has the `invitation` can make an account on it."""

    url: str
    invitation: str = field(repr=False)
    process: "subprocess.Popen[str]" = field(repr=False)


def default_environment() -> Path:
    import pooch  # slow to import

    return Path(os.environ.get(ENVIRONMENT_VARIABLE) or pooch.os_cache("sqg-toolkit") / f"label-studio-{VERSION}")


def program_in(environment: Path, name: str = "label-studio") -> Path:
    return environment.absolute() / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def install_server(environment: Path | None = None) -> Path:
    """Install Label Studio unless it is there, and return its program. It pins an older SDK than ours."""
    environment = environment or default_environment()
    _require_supported_python(environment)
    if not program_in(environment).is_file():
        if environment.is_dir() and any(environment.iterdir()) and not (environment / "pyvenv.cfg").is_file():
            raise SqgError(f"{environment} is not empty and is not a Python environment. Name another folder.")
        python = _supported_python()
        note(f"Installing Label Studio {VERSION} in {environment} (1 GB, a few minutes).")
        pip = [program_in(environment, "python"), "-m", "pip", "install", "--quiet", f"label-studio=={VERSION}"]
        for command in ([python, "-m", "venv", environment], pip):
            if subprocess.run(list(map(str, command)), check=False).returncode:
                raise SqgError(f"{environment}: Label Studio could not be installed. Fix the error above, and retry.")
    return program_in(environment)


@contextmanager
def run_server(folder: Path, port: int, environment: Path | None = None) -> Iterator[Server]:
    """Yield a server that keeps its data under `folder`, and stop it afterwards."""
    url, data = f"http://{_HOST}:{port}", folder.absolute() / DATA_FOLDER
    _require_free(port)
    command = [str(install_server(environment)), "start", "--no-browser", "--enable-legacy-api-token"]
    command += ["--internal-host", _HOST, "--port", str(port)]
    data.mkdir(mode=0o700, exist_ok=True)
    note(f"Starting Label Studio at {url}. The first start takes a minute.")
    with _exclusive_lock(data), _running(command, data) as (process, last_lines):
        (data / "url").write_text(url, encoding="utf-8")
        _await_start(process, port, last_lines)
        yield Server(url, Client(url, local_token(folder, url) or "").invitation(), process)


def local_token(folder: Path, url: str) -> str | None:
    """If `url` is the server of `folder`, a token from the server's own database. We keep no copy of it."""
    data = folder.absolute() / DATA_FOLDER
    query = "SELECT key FROM authtoken_token JOIN htx_user ON htx_user.id = user_id WHERE email = ?"
    with suppress(OSError, sqlite3.Error):
        if (data / "url").read_text(encoding="utf-8") == url:
            with closing(sqlite3.connect(f"{(data / 'label_studio.sqlite3').as_uri()}?mode=ro", uri=True)) as database:
                return next((str(key) for (key,) in database.execute(query, [_SERVICE_ACCOUNT])), None)
    return None


def _supported_python() -> str:
    """Our own interpreter if the server runs on it, or else one on the PATH."""
    ours = "{}.{}".format(*sys.version_info)
    found = [sys.executable] if ours in _PYTHONS else [shutil.which(f"python{version}") for version in _PYTHONS]
    if python := next(filter(None, found), None):
        return python
    raise SqgError(
        f"Label Studio {VERSION} needs Python {_PYTHONS[-1]} to {_PYTHONS[0]}, and this is {ours}. Put "
        f"python{_PYTHONS[0]} on the PATH, or name a virtual environment of such a Python with --environment."
    )


def _require_supported_python(environment: Path) -> None:
    settings = environment / "pyvenv.cfg"
    text = settings.read_text(encoding="utf-8", errors="replace") if settings.is_file() else ""
    if (match := re.search(r"^version(?:_info)? *= *(\d+\.\d+)", text, re.MULTILINE)) and match[1] not in _PYTHONS:
        raise SqgError(
            f"{environment} is an environment of Python {match[1]}, but Label Studio {VERSION} needs {_PYTHONS[-1]} "
            f"to {_PYTHONS[0]}. Delete it or name another with --environment, and put python{_PYTHONS[0]} on the PATH."
        )


@contextmanager
def _exclusive_lock(data: Path) -> Iterator[None]:
    try:
        lock = FileLock(data / ".serve.lock").acquire(blocking=False)
    except Timeout as error:
        raise SqgError(f"{data} is being served already. Use that server, or stop it first.") from error
    with lock:
        yield


@contextmanager
def _running(command: list[str], data: Path) -> Iterator[tuple["subprocess.Popen[str]", deque[str]]]:
    """The server's log holds invitation tokens, so only its last line is kept, and only in memory."""
    variables = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _SETTINGS
    variables |= {
        "LABEL_STUDIO_BASE_DATA_DIR": str(data),
        "LABEL_STUDIO_USERNAME": _SERVICE_ACCOUNT,
        "LABEL_STUDIO_PASSWORD": secrets.token_urlsafe(),  # nobody logs in to this account
    }
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    # Ctrl+C must reach only us, so that there is time for a last pull.
    apart = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)}
    process = subprocess.Popen(command, env=variables, cwd=data, text=True, errors="replace", **pipes, **apart)  # type: ignore[call-overload]
    last_lines: deque[str] = deque(maxlen=1)
    listener = Thread(target=last_lines.extend, args=[filter(str.strip, process.stdout)], daemon=True)
    listener.start()
    with process:
        try:
            yield process, last_lines
        finally:
            process.terminate()
            listener.join(timeout=30)
            process.kill()


def _await_start(process: "subprocess.Popen[str]", port: int, last_lines: deque[str]) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while not _is_listening(port):
        time.sleep(0.3)
        if time.monotonic() > deadline:
            minutes = _SECONDS_TO_START // 60
            raise SqgError(f"Label Studio did not start in {minutes} minutes. Retry when the machine is less busy.")
        if process.poll() is not None:
            last_line = re.sub(r"[\w-]{32,}", "…", "".join(last_lines).strip())
            raise SqgError(f"Label Studio did not start ({last_line or 'no output'}). Install it again, and retry.")


def _require_free(port: int) -> None:
    if _is_listening(port):  # the server would quietly take the next port
        raise SqgError(f"Port {port} is in use. Choose another with --port.")


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0
