"""What the page says. `tests/test_pages.py` looks at it in a browser."""

import re

import pytest

from sqg_models.evaluation import side_by_side
from tests.sqg_models.tiny import PASSAGES

BEES = PASSAGES[:1]
SYSTEMS = {
    "one": ["What does Mira keep?", "Where are they?", "When?"],
    "<two>": ["what does Mira keep ?", "Why <script>?", "When does she sell it?"],
}


@pytest.fixture
def page(tmp_path):
    def write(systems):
        side_by_side.write_side_by_side(tmp_path / "page.html", BEES, systems)
        return (tmp_path / "page.html").read_text()

    return write


def order(html):
    return re.findall(r"turn (\d)</span><strong>(\d+)%", html)


def test_turns_run_from_where_the_systems_differ_most(page):
    html = page(SYSTEMS)
    assert order(html) == [("2", "100"), ("3", "67"), ("1", "0")]
    assert "The hives stand <mark>behind a barn</mark>." in html
    assert '<dd class="note">Why &lt;script&gt;?</dd><dd>When <b>does</b> <b>she</b>' in html
    assert "<two>" not in html
    assert "<script>" not in html


def test_one_system_is_set_against_the_references_and_a_long_page_is_cut(page, monkeypatch):
    monkeypatch.setattr(side_by_side, "MAX_TURNS", 2)
    html = page({"one": SYSTEMS["one"]})
    assert order(html) == [("3", "67"), ("2", "43")]
    assert "Shown: 2 of 3." in html
