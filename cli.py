"""The entry points `sqg-data` and `sqg`. Commands load on demand, and errors become one line here."""

import atexit
import errno
import gc
import io
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from sqg_data.errors import SqgError, disk_full_reason, missing_extra
from sqg_data.terminal import printable

DATA_COMMANDS = {
    "build-from-coqa": "sqg_data.commands.build:build_from_coqa",
    "build-from-table": "sqg_data.commands.build:build_from_table",
    "build-from-squad": "sqg_data.commands.build:build_from_squad",
    "build-from-quac": "sqg_data.commands.build:build_from_quac",
    "build-from-marco": "sqg_data.commands.build:build_from_marco",
    "stats": "sqg_data.commands.dataset:stats",
    "show": "sqg_data.commands.dataset:show",
    "validate": "sqg_data.commands.dataset:validate",
    "export": "sqg_data.commands.dataset:export",
    "project": "annotation.commands.project:group",
    "agreement": "annotation.commands.agreement:agreement",
    "audit": "annotation.commands.audit:audit",
    "ratings": "annotation.commands.ratings:group",
}

MODEL_COMMANDS = {
    "repair": "sqg_models.commands.repair:repair",
    "train": "sqg_models.commands.train:train",
    "generate": "sqg_models.commands.generate:generate",
    "ask": "sqg_models.commands.ask:ask",
    "serve": "sqg_models.commands.serve:serve",
    "evaluate": "sqg_models.commands.evaluate:evaluate",
    "export": "sqg_models.commands.export:export",
    "compare": "sqg_models.commands.compare:compare",
    "analyze": "sqg_models.commands.analyze:analyze",
    "experiment": "sqg_models.commands.experiment:experiment",
    "models": "sqg_models.commands.models:models",
    "doctor": "sqg_models.commands.doctor:doctor",
}

EXTRA_OF_MODULE = dict.fromkeys(
    ["accelerate", "huggingface_hub", "peft", "safetensors", "spacy", "tensorboard", "torch", "transformers", "yaml"],
    "models",
)
EXTRA_OF_MODULE |= dict.fromkeys(
    ["lxml", "mammoth", "mdit_py_plugins", "py3langid", "pypdfium2", "trafilatura"], "documents"
)
EXTRA_OF_MODULE |= dict.fromkeys(["fastapi", "uvicorn"], "serve")

OBJECTS_BETWEEN_COLLECTIONS = 20_000
LONGEST_ERROR = 900  # characters

# torch has no single out-of-memory exception for all devices.
_OUT_OF_MEMORY = re.compile("can't allocate memory|out of memory|size calculation overflowed")


class LazyGroup(click.Group):
    """A group whose commands are named as `module:attribute` and imported when asked for."""

    def __init__(self, name: str, locations: Mapping[str, str], summary: str) -> None:
        super().__init__(name, help=summary, context_settings={"help_option_names": ["-h", "--help"]})
        self.locations = locations
        click.version_option(package_name="sqg-toolkit")(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.locations)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.locations:
            return None
        module, attribute = self.locations[cmd_name].split(":")
        command: click.Command = getattr(import_module(module), attribute)
        return command

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Torch's imports make many lasting objects. Searching them for garbage would add seconds to a command."""
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
        return super().__call__(*args, **kwargs)

    def main(self, *args: Any, **kwargs: Any) -> Any:
        _print_any_text()
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _one_error_for_full_disk():
                return super().invoke(ctx)
        except SqgError as error:
            raise _one_line(str(error)) from error
        except ModuleNotFoundError as error:
            extra = EXTRA_OF_MODULE.get((error.name or "").partition(".")[0])
            if extra is None:
                raise
            raise _one_line(str(missing_extra("This command", extra))) from error
        except (MemoryError, RuntimeError) as error:
            if isinstance(error, RuntimeError) and not _OUT_OF_MEMORY.search(str(error)):
                raise
            remedy = "a smaller batch_size, a smaller model or less input" if self.name == "sqg" else "less input"
            raise _one_line(f"Out of memory. Use {remedy}.") from error
        except UnicodeEncodeError as error:  # libraries written in C++ or Rust take only such paths
            if not "\udc80" <= error.object[error.start] <= "\udcff":  # how Python holds a name's undecodable bytes
                raise
            name = error.object[max(error.start - 60, 0) : error.end + 60]
            raise _one_line(f"{name!r} has a name that is not UTF-8. Rename the file or folder.") from error
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly when a pager or `head` closes the pipe
                raise
            raise _one_line(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error


def _print_any_text() -> None:
    """Redirected output is UTF-8, as all our files are. What a terminal cannot show, or is not Unicode, is escaped."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            with suppress(OSError):  # a file that a launcher has since swapped for a pipe
                stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


@contextmanager
def _one_error_for_full_disk() -> Iterator[None]:
    """On a full disk, silence the tracebacks of TensorBoard's thread and of openpyxl's finalizers."""
    usual_hook = threading.excepthook
    threading.excepthook = lambda failure: None if disk_full_reason(failure.exc_value) else usual_hook(failure)
    try:
        yield
    except Exception as error:
        if not (reason := disk_full_reason(error)):
            raise
        sys.unraisablehook = lambda _: None
        if isinstance(error, SqgError):
            raise
        file = getattr(error, "filename", None) or "A file"
        raise SqgError(f"{file} could not be written: {reason}. Free some space, and try again.") from error
    finally:
        threading.excepthook = usual_hook


def _one_line(message: str) -> click.ClickException:
    """Escape control codes, and shorten a long message in the middle, which keeps its location and its remedy."""
    line = printable(" ".join(message.splitlines()))
    if len(line) > LONGEST_ERROR:
        line = f"{line[: LONGEST_ERROR // 2]} … {line[-LONGEST_ERROR // 2 :]}"
    return click.ClickException(line)


sqg_data = LazyGroup(
    "sqg-data", DATA_COMMANDS, "Build datasets for sequential question generation, and correct them with annotators."
)
sqg = LazyGroup("sqg", MODEL_COMMANDS, "Train, run and score sequential question generators.")
