"""Bad versions of a sound file. Each function gives them by name."""

import gzip
import io
import random
import zipfile
from functools import cache

import pyarrow as pa

from tests.faults.samples import as_parquet

MEBIBYTE = 2**20
DEPTH = 100_000


@cache
def gzip_bomb(filler=b" "):
    """A gigabyte in a megabyte."""
    return gzip.compress(filler * (MEBIBYTE // len(filler))) * 1024


def of_any_file(sound):
    return {
        "empty": b"",
        "cut short": sound[: len(sound) // 2],
        "noise": random.Random(0).randbytes(5000),
        "zeros": bytes(5000),
        "an error page": b"<!DOCTYPE html>\n<html><body>\x1b[2J404</body></html>",
        "a list of numbers": b"[1, 2, 3]",
        "nested lists": b"[" * DEPTH + b"]" * DEPTH,
        "nested objects": b'{"data": ' * DEPTH + b"1" + b"}" * DEPTH,
        "a huge number": b'{"format_version": ' + b"9" * DEPTH + b"}",
        "a gzip bomb": gzip_bomb(),
        "gzip cut short": gzip.compress(sound)[:-12],
    }


def of_parquet(columns):
    """Small files that would take gigabytes. `columns` are those of a sound table, with one row."""

    def table(rows, **changed):
        repeated = pa.table(columns).take(pa.repeat(0, rows))
        others = {name: repeated[name] for name in repeated.column_names}
        return as_parquet(pa.table(others | changed), compression="zstd", store_schema=False, row_group_size=rows)

    text = next(name for name in ("story", "passage", "question") if name in columns)
    listed = next((name for name in ("questions", "sentences") if name in columns), text)
    many = 2**25
    return {
        "one long text in every row": table(256, **{text: _repeated("a" * 16 * MEBIBYTE, 256)}),
        "one long text all through a list": table(1, **{listed: _one_list(_repeated("a" * MEBIBYTE, 4096))}),
        "an endless list": table(1, **{listed: _one_list(pa.nulls(many, pa.bool_()))}),
    }


def _repeated(text, count):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, count), [text])


def _one_list(values):
    return pa.ListArray.from_arrays([0, len(values)], values)


def of_workbook(sound):
    """`sound` has two rows."""
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 11))
    entities = f'<!DOCTYPE worksheet [<!ENTITY e0 "ha">{laughs}]><worksheet'

    def with_rows(rows, opening="<worksheet"):
        stream = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(sound)) as old, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as new:
            for name in old.namelist():
                text = old.read(name).decode()
                if name.endswith("sheet1.xml"):
                    text = text.replace("</sheetData>", f"{rows}</sheetData>").replace("<worksheet", opening)
                new.writestr(name, text)
        return stream.getvalue()

    return {
        "a zip bomb": with_rows(" " * 16 * MEBIBYTE),
        "an entity bomb": with_rows('<row><c t="str"><v>&e10;</v></c></row>', entities),
        "nested elements": with_rows("<row>" * DEPTH),
        "a row far down": with_rows('<row r="2000000000"><c><v>1</v></c></row>'),
        "rows of every column": with_rows('<row><c r="XFD3"/></row>' * DEPTH),
        "a number that is none": with_rows("<row><c><v>1.2.3</v></c></row>"),
        "a text that is missing": with_rows('<row><c t="s"><v>999</v></c></row>'),
    }


def of_yaml():
    def doubling(first, layout):
        levels = (f"k{n}: &k{n} {layout % (f'*k{n - 1}, ' * 2)}" for n in range(1, 40))
        return "\n".join([f"k0: &k0 {first}", *levels]).encode()

    return {
        "an alias bomb": doubling("[x]", "[%s]"),
        "a merge bomb": doubling("{x: 1}", "{<<: [%s]}"),
        "an alias of itself": b"epochs: &a [*a]",
        "a number in base 60": b"epochs: 1" + b":1" * 400_000,
        "a long number": b"epochs: 0x" + b"f" * 5000,
        "a false tag": b"epochs: !!bool many",
        "a false date": b"epochs: !!timestamp soon",
        "a Python object": b"epochs: !!python/object/apply:os.mkdir [ran]",
    }
