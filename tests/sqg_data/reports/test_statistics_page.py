import re
from dataclasses import replace

import pytest

from cli import sqg_data
from sqg_data import Dataset, build_from_coqa, export, write_statistics_page
from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.writer import keeping, write_dataset
from sqg_data.records import REASONS
from sqg_data.reports.distributions import Distributions, question_word
from tests.helpers import make_dataset, make_passage, run

PASSAGE = make_passage(
    "Ann met old Bob. They sat.", [("Who met him?", "Ann"), ("Whom?", "old Bob"), ("Did he?", "sat")]
)


def dataset_of(path, domains, origin=""):
    """A passage for each domain, whose last turn is deleted."""
    with write_dataset(path, Manifest(origin=origin)) as writer:
        for number, domain in enumerate(domains):
            passage = replace(PASSAGE, id=str(number), source=domain)
            *kept, last = [keeping(passage, turn) for turn in passage.turns]
            writer.add(passage, "train", [*kept, replace(last, keep=False, reason="yes_no", start=None, end=None)])
    return path


@pytest.mark.parametrize(
    ("question", "word"),
    [("In WHAT year?", "what"), ("How  many?", "how many"), ("Is it red?", "is, did, can, ..."), ("Somehow?", "none")],
)
def test_question_words(question, word):
    assert question_word(question) == word


def test_the_counts(tmp_path):
    counts = Distributions.of(Dataset(dataset_of(tmp_path / "d", ["news", "news", "tales"])))
    assert counts.outcomes == {"news": {None: 4, "yes_no": 2}, "tales": {None: 2, "yes_no": 1}}
    assert counts.lengths == {"passage": {6: 3}, "question": {3: 3, 1: 3}, "answer": {1: 3, 2: 3}}
    assert counts.question_words == {"who": 3, "whom": 3}
    assert counts.answers_per_sentence == {2: 3, 0: 3}


def test_the_page_is_self_contained_and_text_stays_text(tmp_path):
    domains = ["$\\oops{ $ <b>中\x01", *map(str, range(20))]
    dataset = dataset_of(tmp_path / "a&b", domains, origin="<script>alert(1)</script>")
    assert "Kept" in run(sqg_data, "stats", dataset, "--html", tmp_path / "page.html").stdout
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "$\\oops{ $ &lt;b&gt;中\\x01" in page
    assert re.search("10 others</span>.*33.3% of 30", page)
    assert "Tallest bar: 21 passages of 6 words" in page
    assert "a&amp;b" in page
    assert not re.search(r"<script|<link|https?:", page)


def test_the_page_explains_its_reasons_and_lists_the_inputs_that_it_cites(tmp_path):
    dataset = build_from_coqa(
        export(dataset_of(tmp_path / "d", ["news"]), tmp_path / "turns.jsonl"), output=tmp_path / "e"
    )
    write_statistics_page(dataset.dataset, tmp_path / "page.html")
    assert re.search(
        r"(?s)under Inputs.*<h2>Inputs.*turns\.jsonl", (tmp_path / "page.html").read_text(encoding="utf-8")
    )
    write_statistics_page(tmp_path / "d", tmp_path / "page.html")
    assert all(f"{reason}: the answer is" in (tmp_path / "page.html").read_text(encoding="utf-8") for reason in REASONS)


def test_a_dataset_with_nothing_to_plot(tmp_path):
    write_statistics_page(make_dataset(tmp_path / "d"), tmp_path / "page.html")
    assert "No turn was deleted" in (tmp_path / "page.html").read_text(encoding="utf-8")
