"""The HTML pages, as a reader sees them in Chromium. The annotators are simulated."""

import os
import re
import shutil
from datetime import UTC, datetime

import pytest
from playwright.sync_api import sync_playwright

import annotation
import sqg_data
import sqg_models
from annotation.project.state.records import Answer, Stage, Submission
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from annotation.project.tasks.issuing import issue, waiting_votes
from annotation.project.tasks.recording import record
from tests.annotation.simulation import (
    MONDAY,
    TUESDAY,
    audit_against_the_truth,
    fill,
    make_shelves,
    name_of,
    sheets_by_person,
    voting,
    work_a_day,
)

WIDTHS = {"phone": 390, "laptop": 1366}
CARELESS = "careless"

# Each text on the page that is too small, lies beyond the screen, or is in a table that must be scrolled sideways.
UNREADABLE = """() => {
    document.querySelectorAll("details").forEach(details => details.open = true);
    const found = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const text = texts.currentNode, range = new Range();
        range.selectNode(text);
        const box = range.getBoundingClientRect(), table = text.parentElement.closest("table");
        const isSmall = parseFloat(getComputedStyle(text.parentElement).fontSize) < 13;
        const isHidden = box.left < 0 || box.right > innerWidth || (table && table.scrollWidth > table.clientWidth);
        if (text.data.trim() && box.width && (isSmall || isHidden)) found.push(text.data);
    }
    return found;
}"""


def simulate(folder, people):
    """Two days of votes. One person is wrong on a third of them, and does the first day's work again on the second."""
    names = [CARELESS, "maria.fernanda.de.la.cruz@annotators.example.org", *(f"a{n}" for n in range(2, people))]
    project = folder / "project"
    annotation.create_project(project, make_shelves(folder / "dataset", 8 * people), names)
    for day in (MONDAY, TUESDAY):
        work_a_day(project, day, 40, {CARELESS: 0.35, "a2": 0.02})
        audit_against_the_truth(project, min_sample=40)
    return project


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    return {people: simulate(tmp_path_factory.mktemp("team"), people) for people in (3, 30)}


@pytest.fixture(scope="module")
def pages(projects, tmp_path_factory):
    folder = tmp_path_factory.mktemp("statistics")
    sqg_data.write_statistics_page(
        sqg_data.build_from_coqa(demo=True, output=folder / "demo").dataset, folder / "a.html"
    )
    turns = [(each.id, turn) for each in sqg_data.Dataset(folder / "demo").passages("test") for turn in each.turns]
    asking = {"references": str, "capitals-" * 9: str.upper, "one word": lambda question: "".join(question.split()) * 3}
    systems = {
        name: [sqg_data.Prediction(passage_id, turn.turn_id, ask(turn.question)) for passage_id, turn in turns]
        for name, ask in asking.items()
    }
    sqg_models.compare(systems, folder / "demo", meteor=False, html=folder / "b.html")
    return {"statistics": folder / "a.html", "questions": folder / "b.html"} | {
        people: annotation.write_report(each) for people, each in projects.items()
    }


@pytest.fixture(scope="module")
def tab():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("SQG_REQUIRE_SERVER") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


def show(tab, page, screen="laptop"):
    tab.set_viewport_size({"width": WIDTHS[screen], "height": 800})
    tab.goto(page.as_uri())


def rows_under(tab, heading):
    rows = tab.locator(f"xpath=//*[self::h2 or self::h3][.='{heading}']/following::table[1]/tbody/tr")
    return [row.split("\t") for row in rows.all_inner_texts()]


@pytest.mark.parametrize("screen", WIDTHS)
@pytest.mark.parametrize("page", ["statistics", "questions", 3, 30])
def test_all_text_is_legible_and_in_view(tab, pages, page, screen):
    show(tab, pages[page], screen)
    assert tab.evaluate(UNREADABLE) == []
    assert tab.locator("img, svg text").count() == 0  # their letters would shrink with the screen


def test_the_figures_of_a_large_dataset_fit_a_phone(tab, pages):
    show(tab, pages["statistics"], "phone")
    tab.locator("table").first.locator("td").evaluate_all("cells => cells.forEach(cell => cell.innerText = '127,000')")
    assert tab.evaluate(UNREADABLE) == []


@pytest.mark.parametrize("people", [3, 30])
def test_rejected_work_never_looks_good(tab, pages, people):
    show(tab, pages[people])
    chart = tab.locator(".chart").first.locator("> div")
    assert chart.count() == people
    assert re.fullmatch(rf"{CARELESS}\s+\d+ rejected \([5-7]\d\.\d% right\)", chart.last.inner_text())
    assert [row[0] for row in rows_under(tab, "Rejected batches")].count(CARELESS) >= 2
    assert rows_under(tab, "Each annotator with the others")[0][0] == CARELESS
    colour = "cell => getComputedStyle(cell).color"
    rejected, valid = (tab.get_by_role("cell", name=word, exact=True).first for word in ("rejected", "valid"))
    assert rejected.evaluate(colour) != valid.evaluate(colour)


def test_agreement_is_also_given_with_the_rejected_votes(tab, pages, projects):
    agreement = annotation.measure_agreement(projects[3])
    assert agreement.rejected_votes[CARELESS] >= 40
    assert agreement.kappa_with_rejected < 0.6 < 0.85 < agreement.fleiss_kappa
    assert f"With the rejected votes, Fleiss' kappa is {agreement.kappa_with_rejected:.3f}" in agreement.caveats()[0]
    show(tab, pages[3])
    kappas = [f"{kappa:.3f}" for kappa in (agreement.kappa_with_rejected, agreement.fleiss_kappa)]
    assert ["Fleiss' kappa", *kappas] in rows_under(tab, "Agreement")


def test_disputes_are_listed_with_their_sides_and_the_undecided_first(tab, tmp_path):
    project = tmp_path / "project"
    annotation.create_project(project, make_shelves(tmp_path / "dataset", 1), ["a1", "a2", "a3"])
    for name, sheet in sheets_by_person(project, "vote", via="csv").items():
        wrong = voting({"a1": ["p0.1", "p0.4"]}.get(name, ()))
        fill(sheet, lambda row, name=name, vote=wrong: None if (name, name_of(row)) == ("a3", "p0.4") else vote(row))
    annotation.pull(project)
    show(tab, annotation.write_report(project))
    assert rows_under(tab, "Disputes") == [
        ["What is p0.4?", "p0:4", "a2", "a1", "undecided"],
        ["What is p0.1?", "p0:1", "a2, a3", "a1", "kept"],
    ]


def test_answers_that_are_set_aside_are_listed_by_person_and_turn(tab, tmp_path):
    project = tmp_path / "project"
    annotation.create_project(project, make_shelves(tmp_path / "dataset", 1), ["a1", "a2", "a3"])
    with Project.open(project) as opened, opened.transaction():
        state = State(opened)
        task = issue(opened, state, Stage.VOTE, waiting_votes(state), 1)[0]
        record(opened, [Submission(task, Answer(), datetime.now(UTC), "screen", fault="no vote was chosen")])
    show(tab, annotation.write_report(project))
    assert rows_under(tab, "Set aside") == [["a1", "vote", "p0:1", "no vote was chosen"]]
