"""A user's own models: registered by their code, in a file that they name, or from a package that they installed.

Nothing else imports a user's code. A run or an experiment holds only a model's name, and never where to find it.
"""

import hashlib
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.metadata import EntryPoint, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sqg_data.errors import SqgError
from sqg_data.notices import warn
from sqg_models.models import MODELS

if TYPE_CHECKING:
    from sqg_models.models.bases.generator import AnyGenerator

Model = TypeVar("Model", bound=type)

ENTRY_POINT_GROUP = "sqg.models"

_NAME = re.compile(r"\w[\w+.-]{0,63}")
_registered: "dict[str, type[AnyGenerator]]" = {}


def register_model(name: str) -> Callable[[Model], Model]:
    """Make a model of your own known to this process, as a decorator of its class.

    Args:
        name: What `train` and its runs call it: letters, digits and any of `+._-`.

    Returns:
        The decorator, which takes a subclass of `EncoderDecoder` or `QuestionGenerator` and leaves it as it is.

    Example:
        >>> import sqg_models
        >>> @sqg_models.register_model("mine")
        ... class Mine(sqg_models.EncoderDecoder):
        ...     pass
        Traceback (most recent call last):
        sqg_data.errors.SqgError: The model 'mine' lacks __init__, read, write. Write each of them.
    """
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise SqgError('Name the model in up to 64 letters, digits and +._-, as in @register_model("my-model").')
    if name in MODELS:
        raise SqgError(f"The toolkit has a model '{name}'. Give yours another name.")

    def register(kind: Model) -> Model:
        checked = _checked(name, kind)
        if name in _registered and _registered[name].__module__ != checked.__module__:
            warn(f"Two modules register a model '{name}'. The later one's is used.")
        _registered[name] = checked
        return kind

    return register


def load_plugin(file: Path) -> None:
    """Import a Python file for the models that it registers. It may import the files beside it."""
    if not file.is_file():
        raise SqgError(f"{file}: no such file. Name the Python file that holds your model.")
    path, before = file.resolve(), dict(_registered)
    # Not the file's own name, which might be a library's.
    spec = spec_from_file_location(f"sqg_plugin_{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}", path)
    if path.suffix != ".py" or spec is None or spec.loader is None:
        raise SqgError(f"{file} is not a .py file. Name the Python file that holds your model.")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    sys.modules[spec.name] = module_from_spec(spec)  # where pydantic looks for the settings' docstrings
    with _naming_failure(str(file), path):
        spec.loader.exec_module(sys.modules[spec.name])
    if _registered == before:
        raise SqgError(f'{file} registers no model. Put @sqg_models.register_model("NAME") above its class.')


def own_model(name: str) -> "type[AnyGenerator]":
    """The model that is registered under `name`, or else the one that an installed package offers."""
    if name in _registered:
        return _registered[name]
    entries = list(entry_points(group=ENTRY_POINT_GROUP, name=name))
    if not entries:
        # A name that is like none of these is more likely a plugin's than a slip.
        hint = "".join(f" Did you mean '{near}'?" for near in get_close_matches(name, model_summaries(), n=1))
        raise SqgError(
            f"Unknown model '{name}'.{hint} `sqg models` lists them. "
            "For a model of your own, install its package or name its file with --plugin."
        )
    if len(entries) > 1:
        packages = " and ".join(sorted(map(_package, entries)))
        raise SqgError(f"The packages {packages} each offer a model '{name}'. Keep one.")
    with _naming_failure(f"The package {_package(entries[0])}"):
        _registered[name] = _checked(name, entries[0].load())
    return _registered[name]


def model_summaries() -> dict[str, str]:
    """A line about each model, ours and then the user's, without importing any."""
    own = {entry.name: f"From the package {_package(entry)}." for entry in entry_points(group=ENTRY_POINT_GROUP)}
    for name in own.keys() & MODELS.keys():
        warn(f"An installed package offers a model '{name}', which is not used, since the toolkit has its own.")
    own |= {name: (kind.__doc__ or "Your own.").strip().partition("\n")[0] for name, kind in _registered.items()}
    return {name: MODELS[name].summary if name in MODELS else own[name] for name in (*MODELS, *own)}


def _checked(name: str, kind: object) -> "type[AnyGenerator]":
    from sqg_models.models.bases.generator import QuestionGenerator, Settings

    if not (isinstance(kind, type) and issubclass(kind, QuestionGenerator)):
        raise SqgError(f"The model '{name}' is not a subclass of sqg_models.EncoderDecoder or QuestionGenerator.")
    if kind.__abstractmethods__:
        raise SqgError(f"The model '{name}' lacks {', '.join(sorted(kind.__abstractmethods__))}. Write each of them.")
    if not issubclass(kind.settings_type, Settings):
        raise SqgError(f"The settings_type of the model '{name}' must extend sqg_models.WordSettings or Settings.")
    if "default" not in kind.presets:
        raise SqgError(f"The presets of the model '{name}' lack 'default'. Add it, even if it is empty.")
    return kind


def _package(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.module


@contextmanager
def _naming_failure(subject: str, file: Path | None = None) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a user's code can raise anything
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        place = f"{subject}, line {lines[-1]}" if lines else subject
        if isinstance(error, SqgError):
            raise SqgError(f"{place}: {error}") from error
        raise SqgError(f"{place} could not be imported ({type(error).__name__}: {error}). Mend its code.") from error
