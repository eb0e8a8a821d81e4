"""Opening input files: gzip is decompressed within limits, text is UTF-8, and a failure is a one-line error."""

import codecs
import gzip
import io
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

from sqg_data.errors import SqgError, TooLargeError

MEBIBYTE = 2**20
MAX_LINE_CHARACTERS = 64 * MEBIBYTE
# Prose compresses about 4 to 1, a table that repeats its passages 40 to 1, and a decompression bomb 1,000 to 1.
MAX_EXPANSION = 200
ALWAYS_UNPACKED_BYTES = 8 * MEBIBYTE

Content = Literal["parquet", "zip", "xls", "json", "other"]

_GZIP_MAGIC = b"\x1f\x8b"
_MAGIC: dict[bytes, Content] = {b"PAR1": "parquet", b"PK\x03\x04": "zip", b"\xd0\xcf\x11\xe0": "xls"}


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """The bytes of `path`, unpacked if it is gzip, whatever its name."""
    if not path.exists():
        raise SqgError(f"{path}: no such file. Check the path.")
    if not path.is_file():
        raise SqgError(f"{path} is a folder, a pipe or a device. Name a file.")
    try:
        with path.open("rb") as file:
            yield io.BufferedReader(_BoundedGzip(path, file)) if file.peek().startswith(_GZIP_MAGIC) else file
    except PermissionError as error:
        raise SqgError(f"{path} may not be read. Check its permissions.") from error
    except MemoryError as error:
        raise too_large_for_memory(path) from error


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """As `open_binary`, for formats that are read from their end, which a gzip stream does not allow."""
    with open_binary(path) as stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as unpacked:
            shutil.copyfileobj(stream, unpacked)
            yield unpacked


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """The text of `path`, without a byte-order mark. Lines end at LF, CRLF or CR, which are left as they are."""
    try:
        with open_binary(path) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig", newline="") as text:
            yield text
    except UnicodeDecodeError as error:
        before = error.object[max(error.start - 30, 0) : error.start].decode("utf-8", "ignore")
        place = f"after {before!r}" if before else "at its start"
        raise SqgError(
            f"{path} is not UTF-8 text: byte 0x{error.object[error.start]:02x} {place}. "
            'Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8" or .xlsx).'
        ) from error


def sniff(path: Path) -> Content:
    """The file's format by its first bytes, after any gzip. They are more reliable than its name."""
    with open_binary(path) as stream:
        head = stream.read(4096)
    is_json = head.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"["))
    return _MAGIC.get(head[:4], "json" if is_json else "other")


def format_suffix(path: Path) -> str:
    """The suffix that names the format: `.json` for `Train.JSON.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def portable_name(path: Path) -> str:
    """The file's name as text that can be stored. A name on disk need not be valid Unicode."""
    return path.name.encode(errors="replace").decode()


def bounded_lines(
    path: Path, text: IO[str], first_number: int = 1, limit: int | None = None
) -> Iterator[tuple[int, str]]:
    """The remaining lines of `text` with their numbers. An endless line is refused before it fills the memory."""
    limit = limit or MAX_LINE_CHARACTERS
    for number, line in enumerate(iter(lambda: text.readline(limit + 1), ""), first_number):
        if len(line) > limit:
            raise TooLargeError(
                f"{path}, line {number}: longer than the limit of {limit:,} characters. Put one record on each line."
            )
        yield number, line


def too_large_for_memory(path: Path) -> SqgError:
    return TooLargeError(f"{path} does not fit in the memory. Check that it is the right file, or divide it.")


@contextmanager
def within_memory(path: Path) -> Iterator[None]:
    """For a block that gathers the content of `path`."""
    try:
        yield
    except MemoryError as error:
        raise too_large_for_memory(path) from error


def refuse_bomb(path: Path, packed_bytes: int, unpacked_bytes: int, allowance: int = ALWAYS_UNPACKED_BYTES) -> None:
    if unpacked_bytes > max(allowance, MAX_EXPANSION * packed_bytes):
        raise SqgError(
            f"{path} unpacks to more than {MAX_EXPANSION} times its size, as a compression bomb does. "
            "If you trust it, save it uncompressed."
        )


class _BoundedGzip(io.RawIOBase):
    """A gzip stream that fails as soon as its compression ratio passes the limit."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self._path = path
        self._file = file
        self._unpacked = gzip.GzipFile(fileobj=file, mode="rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._unpacked.readinto(memoryview(buffer)[:MEBIBYTE])
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise SqgError(f"{self._path}: the gzip data is damaged or cut short. Fetch the file again.") from error
        refuse_bomb(self._path, self._file.tell(), self._unpacked.tell())
        return count
