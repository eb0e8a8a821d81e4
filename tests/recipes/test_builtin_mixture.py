from dataclasses import replace

from recipes.builtin.mixture import STANDALONE_SOURCE, Amounts, Corpora, write_mixture
from sqg_data import Dataset
from tests.helpers import make_dataset, make_passage


def passage(name, source="wikipedia"):
    text = f"{name} rows. Then {name} sells {name} fish to {name} at the {name} harbour."
    return replace(make_passage(text, [("Where?", "harbour")], name), source=source)


def test_a_mixture_holds_only_permitted_passages_that_no_held_out_split_has(tmp_path):
    validation, test, squad_dev = passage("Val"), passage("Tess"), passage("Dev")
    splits = {
        "reference": ([passage("Ann", "cnn"), passage("Rae", "race"), passage("Mac", "mctest")], [validation], [test]),
        "squad": ([validation, test, squad_dev, passage("Sam")], [], [squad_dev]),
        "quac": ([test, passage("Quin")], [], []),
    }
    corpora = Corpora(**{name: Dataset(make_dataset(tmp_path / name, *own)) for name, own in splits.items()})
    write_mixture(corpora, Amounts(coqa=2, squad=9, quac=1), tmp_path / "mixture")

    mixture = Dataset(tmp_path / "mixture")
    assert [(each.id.partition("-")[0], each.source, each.turns[0].answer) for each in mixture.passages("train")] == [
        ("Ann", "cnn", "harbour"),
        ("Ann", "cnn", "harbour"),
        ("Sam", STANDALONE_SOURCE, "harbour"),
        ("Quin", "wikipedia", "harbour"),
    ]
    assert [each.id for each in mixture.passages("validation")] == ["Val"]
