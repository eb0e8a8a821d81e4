"""A user's working folder, with one of everything in it."""

import string
from pathlib import Path

from tests.annotation.ratings.raters import scoring
from tests.annotation.simulation import fill, sheets_by_person, voting
from tests.documents import as_docx, as_pdf, lines, paragraph, run
from tests.faults import samples
from tests.helpers import make_dataset, make_passage

SETTINGS = "{embedding_size: 8, hidden_size: 8, min_word_count: 1, max_question_length: 4, beam_size: 1, epochs: 1}"

_FILES = {
    "coqa.json": samples.as_json({"data": [samples.COQA]}),
    "coqa.parquet": samples.as_parquet([samples.COQA_ROW]),
    "turns.csv": samples.as_csv(samples.TURNS),
    "turns.xlsx": samples.as_xlsx(samples.TURNS),
    "turns.jsonl": samples.as_json(samples.TURN),
    "turns.parquet": samples.as_parquet([samples.TURN]),
    "squad.json": samples.as_json({"data": [samples.SQUAD]}),
    "quac.json": samples.as_json({"data": [samples.QUAC]}),
    "marco.jsonl": samples.as_json(samples.MARCO),
    **{f"zhou{part}": content for part, content in samples.ZHOU.items()},
    "votes.csv": samples.as_csv(samples.VOTES),
    "gold.csv": samples.as_csv(samples.GOLD),
    "hours.csv": samples.as_csv(samples.HOURS),
    "label-studio.json": samples.as_json([{"id": 1, "data": {}, "annotations": []}]),
    "glove.txt": samples.GLOVE,
    **dict.fromkeys(["questions.txt", "references.txt"], f"{samples.QUESTION}\n".encode() * 2),
    "passage.txt": samples.STORY.encode(),
    "story.pdf": as_pdf(lines(samples.STORY)),
    "story.docx": as_docx(paragraph(run(samples.STORY))),
    "story.md": f"# Bees\n\n{samples.STORY}".encode(),
    "story.html": f"<h1>Bees</h1><p>{samples.STORY}</p>".encode(),
    "settings.yaml": SETTINGS.encode(),
}


def furnish():
    """Fill the current folder. `sqg-run` is a seq2seq run, and `t5-run` a pretrained one."""
    import yaml

    import annotation
    import sqg_models

    for name, content in _FILES.items():
        Path(name).write_bytes(content)
    splits = [[_passage(name) for name in names.split()] for names in ("Mira Tom", "Ann", "Bob Eve")]
    dataset = make_dataset(Path("sqg-dataset"), *splits)
    make_dataset(Path("empty"))

    annotation.create_project("sqg-project", dataset, ["a1", "a2", "a3"])
    sheets = sheets_by_person("sqg-project", "vote", via="csv")
    for sheet in sheets.values():
        fill(sheet, voting())
    annotation.pull("sqg-project", [sheets["a1"], sheets["a2"]])
    Path("sheet.csv").write_bytes(sheets["a3"].read_bytes())

    sqg_models.train(model="seq2seq", settings=yaml.safe_load(SETTINGS))
    sqg_models.generate("sqg-run")
    handouts = annotation.create_ratings(
        "sqg-ratings", ["predictions.jsonl"], dataset, ["r1", "r2"], via="csv"
    ).handouts
    first, second = (Path(handout.place) for handout in handouts)
    for sheet in (first, second):
        fill(sheet, scoring(lambda *_: 2))
    annotation.pull_ratings("sqg-ratings", [first])
    Path("scores.csv").write_bytes(second.read_bytes())

    _save_backbone("t5")
    sqg_models.train(output="t5-run", settings={"backbone": "t5", "max_question_length": 4, "epochs": 1})


def _passage(name):
    turns = [(f"What does {name} keep?", "bees"), ("Where are the hives?", "behind a barn")]
    return make_passage(samples.STORY.replace("Mira", name), turns, name)


def _save_backbone(folder):
    """A T5 that reads letter by letter: a real vocabulary takes longer to load than any command here to run."""
    import torch
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *string.punctuation]
    T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    config = T5Config(vocab_size=len(pieces), decoder_start_token_id=0, **sizes)
    T5ForConditionalGeneration(config).save_pretrained(folder)
