"""The page of `sqg serve`, as a user works it in Chromium."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.documents import PICTURE, as_pdf, lines
from tests.sqg_models.tiny import PASSAGES
from tests.test_pages import UNREADABLE, WIDTHS

BEES, STORM, DOG = (passage.passage for passage in PASSAGES)
MARKUP = "<img src=x onerror=alert(1)>"

# Where some words lie on the screen, from just inside their first letter to just inside their last.
ENDS_OF = """words => {
    const texts = document.createTreeWalker(document.querySelector(".prose"), NodeFilter.SHOW_TEXT);
    while (!texts.nextNode().data.includes(words));
    const range = new Range(), start = texts.currentNode.data.indexOf(words);
    range.setStart(texts.currentNode, start);
    range.setEnd(texts.currentNode, start + words.length);
    const boxes = [...range.getClientRects()], first = boxes[0], last = boxes.at(-1);
    return [[first.left + 1, first.top + first.height / 2], [last.right - 1, last.top + last.height / 2]];
}"""

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("SQG_REQUIRE_SERVER") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(params=WIDTHS)
def tab(request, browser, address):
    """Afterwards, no script has failed, and nothing has been asked of another host."""
    tab = browser.new_page(viewport={"width": WIDTHS[request.param], "height": 800})
    tab.set_default_timeout(60_000)
    errors, requests = [], []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("request", lambda sent: requests.append(sent.url))
    tab.goto(address)
    expect(tab.locator("#model")).to_contain_text("sent nowhere")
    yield tab
    tab.close()
    assert errors == []
    assert [url for url in requests if not url.removeprefix("blob:").startswith(address)] == []


def select(tab, words):
    start, end = tab.evaluate(ENDS_OF, words)
    tab.mouse.move(*start)
    tab.mouse.down()
    tab.mouse.move(*end)
    tab.mouse.up()


def download(tab, label):
    tab.get_by_label("Format to download").select_option(label=label)
    with tab.expect_download() as started:
        tab.get_by_role("button", name="Download").click()
    return Path(started.value.path()).read_text(encoding="utf-8")


def test_paste_select_edit_drop_and_download(tab):
    text = f"A 🐝 is a bee, as we all know. {BEES}"
    assert tab.evaluate(UNREADABLE) == []
    tab.get_by_label("Text", exact=True).fill(text)
    tab.get_by_role("button", name="Choose the answers myself").click()
    expect(tab.locator(".prose")).to_have_text(text)
    for count, (words, whole) in enumerate(
        [("on Frid", "on Fridays"), ("bees", "bees"), ("hind a barn", "behind a barn")], 1
    ):
        select(tab, words)
        tab.get_by_role("button", name=f"Ask about “{whole}”").click()
        expect(tab.locator(".turn")).to_have_count(count)
    expect(tab.locator(".prose mark")).to_have_text(["bees", "behind a barn", "on Fridays"])
    expect(tab.locator(".answer")).to_have_text(["bees", "behind a barn", "on Fridays"])

    tab.locator(".turn").nth(1).hover()
    expect(tab.locator(".prose mark.lit")).to_have_text(["behind a barn"])
    tab.get_by_role("textbox", name="Question").first.fill(MARKUP)
    for row in (1, 2, 2):  # the last is dropped, and then brought back
        tab.locator(".drop").nth(row).click()
    expect(tab.locator(".prose mark")).to_have_text(["bees", "on Fridays"])
    assert tab.evaluate(UNREADABLE) == []

    turns = json.loads(download(tab, "JSON Lines"))["turns"]
    assert [text[turn["start"] : turn["end"]] for turn in turns] == ["bees", "on Fridays"]
    assert turns[0]["question"] == MARKUP

    tab.set_content(download(tab, "Quiz to print"))
    expect(tab.locator(".questions li").first).to_have_text(MARKUP)
    expect(tab.locator("#key li")).to_have_text(["bees", "on Fridays"])
    assert tab.evaluate(UNREADABLE) == []


def test_upload_and_have_answers_picked(tab):
    files = {f"{MARKUP}.pdf": as_pdf(lines(BEES), lines(STORM), lines(DOG)), "scan.pdf": as_pdf(PICTURE, PICTURE)}
    uploads = [{"name": name, "mimeType": "application/pdf", "buffer": content} for name, content in files.items()]
    tab.locator("#files").set_input_files(uploads)
    tab.get_by_label("Pages").fill("2-")
    tab.get_by_label("Questions for each passage").fill("2")
    tab.get_by_role("button", name="Ask questions").click()
    expect(tab.get_by_role("status")).to_have_text("4 questions, 2 passages")
    expect(tab.get_by_role("alert")).to_contain_text("scan.pdf has pictures but no text")
    expect(tab.locator("h2")).to_have_text([f"{MARKUP}.pdf, page 2", f"{MARKUP}.pdf, page 3"])
    assert tab.locator(".prose mark").all_inner_texts() == tab.locator(".answer").all_inner_texts()
    assert tab.locator("img").count() == 0
    assert tab.evaluate(UNREADABLE) == []

    tab.once("dialog", lambda dialog: dialog.dismiss())
    tab.get_by_role("button", name="New text").click()
    expect(tab.locator(".turn")).to_have_count(4)
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="New text").click()
    expect(tab.get_by_role("button", name="Remove scan.pdf")).to_be_visible()


@pytest.mark.parametrize("tab", ["laptop"], indirect=True)
def test_picking_can_be_stopped_and_taken_up_again(tab):
    tab.route("**/api/ask", lambda route: None, times=1)  # which is never answered
    tab.get_by_label("Text", exact=True).fill(BEES)
    tab.get_by_role("button", name="Ask questions").click()
    tab.get_by_role("button", name="Stop").click()
    expect(tab.get_by_role("status")).to_have_text("0 questions, 1 passage")
    tab.get_by_role("button", name="Pick answers").click()
    expect(tab.locator(".turn")).to_have_count(3)
