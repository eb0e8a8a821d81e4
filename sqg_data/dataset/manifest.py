"""`manifest.json`: a dataset's format version, and what it was built from."""

import hashlib
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from sqg_data.dataset.certificate import Certificate
from sqg_data.errors import SqgError, require_readable_version
from sqg_data.io.files import MEBIBYTE, portable_name

FORMAT = "sqg-dataset"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 16 * MEBIBYTE


class InputFile(BaseModel):
    """A file that a dataset was built from. It is named without its folder, which differs between machines."""

    model_config = ConfigDict(frozen=True)

    name: str
    role: Literal["train", "test"]
    size: int
    sha256: str

    @classmethod
    def of(cls, path: Path, role: Literal["train", "test"]) -> Self:
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        return cls(name=portable_name(path), role=role, size=path.stat().st_size, sha256=digest)


class Manifest(BaseModel):
    """A dataset's metadata. `origin` is the card's paragraph on where the text is from, and its licence."""

    model_config = ConfigDict(frozen=True)

    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    origin: str = ""
    inputs: tuple[InputFile, ...] = ()
    settings: dict[str, JsonValue] = {}
    certificate: Certificate | None = None
    licence: str | None = Field(default=None, description="Of the annotations, as their publisher names it.")
    citation: str | None = None


class _Header(BaseModel):
    """The part that every version of the manifest shares."""

    format: Literal["sqg-dataset"]
    format_version: int


def is_manifest(file: Path) -> bool:
    """Whether `file` is the manifest of a dataset, of any version. Many other programs write a `manifest.json`."""
    try:
        _Header.model_validate_json(_content(file))
    except (OSError, SqgError, ValidationError):
        return False
    return True


def read_manifest(file: Path) -> Manifest:
    content = _content(file)
    try:
        require_readable_version(file, "dataset", _Header.model_validate_json(content).format_version, FORMAT_VERSION)
        return Manifest.model_validate_json(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "top level"
        raise SqgError(
            f"{file} is not a dataset's manifest ({place}: {fault['msg']}). Check the path, or build the dataset again."
        ) from error


def _content(file: Path) -> bytes:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise SqgError(
            f"{file} is larger than {MAX_FILE_BYTES:,} bytes, so it is not a manifest. Build the dataset again."
        )
    return file.read_bytes()
