"""Building a sentence-level dataset from MS MARCO."""

from pathlib import Path
from typing import Unpack

from sqg_data.dataset.build import BuildOptions, BuildReport, Paths, Source, build_dataset
from sqg_data.dataset.given_spans import keep_given_spans
from sqg_data.sources.marco import read_marco

_ORIGIN = """\
Built from the files listed under Inputs, and bound by their licences. Where they are MS MARCO (Nguyen et al. 2016), \
the questions are Bing queries, the passages are from web pages, its editors wrote the answers, and Microsoft's terms \
allow non-commercial research only. Each passage here is the sentence that holds a query's answer, after Fei et al. \
(2021)."""


def build_from_marco(
    files: Paths = (), *, test: Paths = (), output: str | Path = "sqg-dataset", **options: Unpack[BuildOptions]
) -> BuildReport:
    """Like `build_from_coqa`, for MS MARCO. Each query's passage is the sentence that holds its answer."""
    return build_dataset(Source("marco", read_marco, keep_given_spans, _ORIGIN), files, test, output, **options)
