"""The blind study of `sqg ask`, from recorded questions to each system's figures. The judge is simulated."""

import csv
import json

from benchmarks.blind_asking.__main__ import SYSTEMS, main
from tests.helpers import run

TEXT = "Mira keeps bees in Norway."
QUESTIONS = {
    "conversational": ["Who keeps bees?", "Bad where?"],
    "standalone": ["Who has bees?", "Where are Mira's bees?"],
    "released": ["Bad who?", "Bad place?"],
}


def test_the_sheet_names_no_system_and_each_score_finds_its_own(tmp_path):
    (tmp_path / "bees.md").write_text(TEXT)
    for name, (who, where) in QUESTIONS.items():
        asked = {"document": "bees.md", "text": TEXT, "turns": [[who, 0, 4], [where, 19, 25]], "cpu_seconds": 1}
        (tmp_path / f"{name}.json").write_text(json.dumps([asked]))
    run(main, "create", tmp_path / "bees.md", "-o", tmp_path, "--released", tmp_path)

    (sheet,) = (tmp_path / "study").rglob("*.csv")
    content = sheet.read_text(encoding="utf-8-sig")
    assert not any(name in content for name in SYSTEMS)
    rows = list(csv.DictReader(content.splitlines(keepends=True)))
    for row in filter(lambda row: row["question"], rows):
        row.update({title: 1 for title in row if title.endswith(" 0-1")})
        row["fluent 0-1"] = int("Bad" not in row["question"])
    with sheet.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)

    figures = json.loads(run(main, "report", tmp_path, "--json").stdout)
    assert [figures[name]["all four"]["share"] for name in SYSTEMS] == [0.5, 1, 0]
    assert {(each["junk answer"]["share"], each["words per question"]) for each in figures.values()} == {(0, 2.5)}
