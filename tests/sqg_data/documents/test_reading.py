import gzip
import http.server
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_data.documents.finding import find_documents
from sqg_data.documents.reading import read_bytes, read_document
from sqg_data.documents.records import UnreadableError
from sqg_data.errors import SqgError
from tests.documents import as_docx, paragraph, run

MILL = "The mill was built in 1832 by Ida Brandt."
FERRY = "The ferry leaves the north pier at seven."
GERMAN = "Die Mühle wurde von einer Frau gebaut, die sie vierzig Jahre lang betrieb und dann an ihren Sohn weitergab."


def read(name, content):
    return read_document(name, content.encode() if isinstance(content, str) else content)


def prose(name, content):
    return "\n\n".join(passage.text for passage in read(name, content).passages).split("\n\n")


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("Mira keeps bees", ["Mira keeps bees"]),
        (f"The Mill\n========\n{MILL}\n\n\n{FERRY}", [MILL, FERRY]),
        (f"The Mill\r\n{MILL}\r\n", [MILL]),
        ("The mill was built in 1832 by Ida\nBrandt.", [MILL]),
        (f"Two facts stand out:\n- {MILL}\n- {FERRY}", ["Two facts stand out:", MILL, FERRY]),
        (f"{MILL} Run it like this:\n\n    mill --speed=3 | tee log", [MILL]),
        (f"{MILL}\n\nName     Built\nMill     1832\nPier     1901", [MILL]),
        (f"{MILL}\n\nFigure 2: The mill as it was seen from the pier.", [MILL]),
        (f"{MILL}\n\nReed, T. (1998). The waters of the coast and their tides. Leeds: Harbour Press.", [MILL]),
        (
            f"{MILL} Its power is P = mgh/t at most. It has a page at https://example.org/mill. {FERRY}",
            [f"{MILL} {FERRY}"],
        ),
        ("The mill [3] was built in 1832 (Reed et al., 1998) by Ida Brandt.[4][5]", [MILL]),
        ("The ﬁrst of\u00ad\nﬁce was in Leeds (England).", ["The first office was in Leeds (England)."]),
        ("The sea-\nwall was high, and the sea-wall held.", ["The sea-wall was high, and the sea-wall held."]),
        ("The well-\nknown Anglo-\nSaxon mill was re-\nbuilt.", ["The well-known Anglo-Saxon mill was rebuilt."]),
        (f"{MILL}\n\nWhen was the mill built?", [MILL]),
    ],
)
def test_plain_text(text, paragraphs):
    assert prose("a.txt", text) == paragraphs


def test_text_as_windows_saves_it():
    assert prose("a.txt", MILL.encode("utf-16")) == prose("a.txt", MILL.encode("utf-8-sig")) == [MILL]


def test_markdown():
    text = f"""---
title: The front matter is not a part of the text.
---
# The mill was built

The [mill](https://example.org) was *built* in ~~1823~~ 1832[^1] by <b>Ida</b> Brandt.<!-- or was it? -->

| The name of it | The year of it |
|---|---|
| It is the mill. | It was built early. |

Its power is $P$ at most. It cost $5 or $6.

## Further reading

It is all in a book about the mill.

## The ferry

> {FERRY}

[^1]: Some say that it was later.
"""
    assert prose("a.md", text) == [MILL, "It cost $5 or $6.", FERRY]


def test_a_web_page():
    page = f"""<!DOCTYPE html><meta charset="windows-1252"><title>It is a title.</title>
    <style>.c3 {{ text-decoration: line-through }}</style><script>let it = "is not in the text.";</script>
    <nav><p>This is the way to the shop.</p></nav>
    <div>The mill was built in <span class="c3">1823</span> 1832 by Ida Brandt.<sup><a href="#n">1</a></sup></div><div
    >{FERRY}<br><br>The café has 10<sup>3</sup> cups.</div>
    <p hidden>This is not to be seen.</p><figure><figcaption>This is the mill at dusk.</figcaption></figure>
    <ul><li><a href="/more">There is more to read about the mill.</a></li></ul>"""
    assert prose("saved", page.encode("cp1252")) == [MILL, FERRY, "The café has 10³ cups."]


def test_the_main_text_of_a_page_is_whole_and_has_no_comments():
    story = f"{MILL} {FERRY} " * 3
    comment = "<div id='comments'><p>I went there last year, and the café was shut.</p></div>"
    page = f"<article><p>{story}</p><tt>It</tt> is Ida’s mill.<p>{story}</p></article>{comment}"
    assert prose("a.html", page.encode("cp1252")) == [story.strip(), "It is Ida’s mill.", story.strip()]


def test_a_word_file():
    deleted = "<w:del><w:r><w:delText>Tom Reed</w:delText></w:r></w:del>"
    content = as_docx(
        paragraph(run("The mill is the subject."), style="Heading1"),
        paragraph(
            run("The mill was built in "),
            run("1823 ", "<w:strike/>"),
            run("1832 by "),
            deleted,
            f"<w:ins>{run('Ida Brandt.')}</w:ins>",
        ),
        paragraph(run("This is the mill at dusk."), style="Caption"),
        paragraph(run("print the speed of it.", '<w:rFonts w:ascii="Courier New"/>')),
        f"<w:tbl><w:tr>{f'<w:tc>{paragraph(run(FERRY))}</w:tc>' * 2}</w:tr></w:tbl>",
    )
    assert prose("a.docx", content) == [MILL]


def test_what_is_left_out_against_expectation_is_said():
    english = "The mill was built by a woman who ran it for forty years, and then handed it on to her son."
    document = read("a.txt", f"{english} It ground (cid:90)(cid:75) for us.\n\n{GERMAN}")
    assert [passage.text for passage in document.passages] == [english]
    assert "1 paragraph not in English" in document.warnings[0]
    assert "1 sentence with unreadable characters" in document.warnings[1]


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 11))
REFUSED = {
    "a.txt is empty": b" \n",
    "a.txt is not UTF-8": b"caf\xe9 au lait",
    "a.txt has a zero byte": bytes(50),
    "a.txt is not in English: its language seems to be 'de'": GERMAN,
    "a.md is not in English": "这座磨坊建于一八三二年。渡轮每天早上七点从北码头出发。",
    "a.md has no prose": "# A title\n\n```\nprint(1)\n```",
    "a.md is larger than the limit of 16 MiB": b"a" * (16 * 2**20 + 1),
    "a.html is nested more than": "<div>" * 5000 + MILL,
    "a.pdf is damaged, or is not a PDF": "<html>404</html>",
    "a.docx is locked": b"\xd0\xcf\x11\xe0" + bytes(600),
    "a.docx is damaged": as_docx(paragraph(run(MILL)))[:200],
    "b.docx is damaged": as_docx(paragraph(run("&e10;")), prologue=f'<!DOCTYPE d [<!ENTITY e0 "ha">{LAUGHS}]>'),
    "a.docx unpacks to more than": as_docx(" " * 65 * 2**20),
    "a.rtf is in a format that is not read": r"{\rtf1 The mill.}",
}


@pytest.mark.parametrize("name", ["a.doc", "a.rtf"])
def test_plain_text_under_a_word_processors_suffix_is_read(name):
    assert prose(name, MILL) == [MILL]


@pytest.mark.parametrize("reason", REFUSED)
def test_a_document_without_prose_is_named_with_the_reason(reason):
    with pytest.raises(UnreadableError, match=reason):
        read(reason.split()[0], REFUSED[reason])


@given(
    st.sampled_from(["a.txt", "a.md", "a.html"]), st.lists(st.sampled_from([*"<>/-#*:.?\n\n \t\f\u00ad", "p", MILL]))
)
def test_any_text_gives_passages_or_a_reason(name, pieces):
    try:
        texts, reason = prose(name, "".join(pieces)), name
    except UnreadableError as error:
        texts, reason = [MILL], str(error)
    assert reason.startswith(name)
    assert all(text and text == " ".join(text.split()) for text in texts)


@pytest.mark.parametrize("text", [f"{MILL} " * 400, "and the mill was built " * 800], ids=["sentences", "no breaks"])
def test_a_long_paragraph_becomes_passages_of_a_fair_size_and_loses_nothing(text):
    passages = [passage.text for passage in read("a.txt", text).passages]
    assert " ".join(passages).split() == text.split()
    assert all(300 < len(passage) <= 2100 for passage in passages)


def test_nothing_that_a_document_names_is_fetched(tmp_path):
    requests = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)

    (tmp_path / "secret").write_text("The secret is out.")
    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        entity = f'<!DOCTYPE d SYSTEM "{url}" [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
        page = f'<link rel="stylesheet" href="{url}"><iframe src="{url}"></iframe><p>{MILL}<img src="{url}"></p>'
        assert prose("a.html", f"{entity}{page}<p>&e;</p>") == prose("a.md", f"![a]({url})\n\n{MILL}") == [MILL]
        assert prose("a.docx", as_docx(paragraph(run(f"{MILL}&e;")), prologue=entity)) == [MILL]
        server.shutdown()
    assert not requests


def test_a_folder_gives_its_documents_in_order_and_each_once(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ["b.PDF", "a/z.txt.gz", "a/~$open.docx", ".git/c.md", "old.doc", "logo.png"]:
        Path("docs", name).parent.mkdir(parents=True, exist_ok=True)
        Path("docs", name).write_bytes(gzip.compress(MILL.encode()))
    Path("docs/loop").symlink_to(".")
    found = find_documents([Path("docs"), Path("docs/a/../b.PDF")])
    assert list(map(str, found)) == ["docs/a/z.txt.gz", "docs/b.PDF", "docs/old.doc"]
    assert "passed over 2 other files (.png, links to folders)" in capsys.readouterr().err
    assert read_bytes(found[0]) == MILL.encode()
    with pytest.raises(SqgError, match="absent: no such file"):
        find_documents([Path("docs"), Path("absent")])


@pytest.mark.parametrize(
    ("name", "kept", "left_out"),
    [
        ("two-column-paper.pdf", "a comprehensive survey of 162 publications", ["Proceedings of", "Figure 1:"]),
        ("debian-history.pdf", "officially founded by Ian Murdock", ["A Brief History", "/ 21"]),
        ("playbook.docx", "virtual Open Source Program Office", ["http"]),
        ("reusing-software.docx", "have standard texts", ["SPDX-License-Identifier:"]),
        ("wikipedia-mozilla.html", "a free-software community, created in 1998", ["[edit]", "[1]", "Retrieved"]),
        ("hello-cargo.md", "Cargo is Rust’s build system", ["fn main", "$ cargo"]),
    ],
)
def test_real_documents(shared, name, kept, left_out):
    text = " ".join(prose(name, read_bytes(shared / "data/documents" / name)))
    assert kept in text
    assert [junk for junk in left_out if junk in text] == []
