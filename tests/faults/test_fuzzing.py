"""Whatever our parsers are given, they return something sound, or raise SqgError."""

import copy
from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from sqg_data import SqgError
from sqg_data.io.tables import Column, read_table
from sqg_data.sources.coqa.reader import read_coqa
from sqg_data.sources.marco import read_marco
from sqg_data.sources.quac import read_quac
from sqg_data.sources.squad.reader import read_squad
from sqg_models.inputs.word_vectors import read_word_vectors
from sqg_models.settings.base import parse_assignments, read_yaml_mapping, resolve
from sqg_models.settings.training import TrainingSettings
from tests.faults import samples


def made_of(*pieces, most=12):
    """Random characters seldom get past a parser's first step, so texts are made of what it looks for."""
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


TEXTS = made_of("bees", "Mira", "CANNOTANSWER", "yes", ".", " ", "\n", "\xa0", "\0", "\ud83d", "İ", "5", most=3)
SCALARS = st.sampled_from([None, True, -1, 0, 11, 47, 2**31, 2**64, 1.5, float("nan"), float("inf")]) | TEXTS
VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.sampled_from(["0", "text"]), SCALARS, max_size=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing")


def places_in(value):
    """Each list or dict in `value`, with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


@st.composite
def mutations(draw, record):
    """`record` with a few of its values replaced, removed or repeated."""
    record = copy.deepcopy(record)
    for _ in range(draw(st.integers(1, 2))):
        if places := list(places_in(record)):
            holder, key = places[draw(st.integers(0, len(places) - 1))]
            match draw(st.sampled_from(["replace", "replace", "remove", "repeat"])):
                case "remove":
                    del holder[key]
                case "repeat" if isinstance(holder, list):
                    holder.append(copy.deepcopy(holder[key]))
                case _:
                    holder[key] = draw(VALUES)
    return record


def require_sound(read, path):
    """Assert what the builder takes for granted. Return whether the file was accepted."""
    with suppress(SqgError):
        for conversation in read(path):
            text = conversation.passage
            assert text.strip()
            assert len({turn.turn_id for turn in conversation.turns}) == len(conversation.turns)
            f"{conversation.id}{text}{[turn.question for turn in conversation.turns]}".encode()
            for turn in conversation.turns:
                assert 0 <= turn.turn_id < 2**31
                assert turn.evidence is None or 0 <= turn.evidence.start < turn.evidence.end <= len(text)
        return True
    return False


LAYOUTS = {
    "coqa": (read_coqa, samples.COQA),
    "coqa row": (read_coqa, samples.COQA_ROW),
    "export": (read_coqa, samples.EXPORT_LINE),
    "squad": (partial(read_squad, level="sentence"), samples.SQUAD),
    "squad row": (read_squad, samples.SQUAD_ROW),
    "quac": (read_quac, samples.QUAC),
    "marco": (read_marco, samples.MARCO),
    "marco row": (read_marco, samples.MARCO_ROW),
    "marco columns": (read_marco, samples.MARCO_COLUMNS),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_sample_is_accepted_before_it_is_mutated(folder, layout):
    """Otherwise a reader that refused everything would pass `test_records`."""
    read, record = LAYOUTS[layout]
    (folder / "record.json").write_bytes(samples.as_json(record))
    assert require_sound(read, folder / "record.json")
    assert any(conversation.turns for conversation in read(folder / "record.json"))


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=50)
@given(data=st.data())
def test_records(folder, layout, data):
    read, record = LAYOUTS[layout]
    (folder / "record.json").write_bytes(samples.as_json(data.draw(mutations(record))))
    require_sound(read, folder / "record.json")


@given(made_of("Ann left.", "Ann", "Who?", "1", "-1", "2.0", "٣", '"', ",", ",", ",", ";", "\n", "\r", "\0", most=30))
def test_tables_of_turns(folder, rows):
    header = "passage,question,answer,turn,start,end,evidence,id\n"
    (folder / "turns.csv").write_bytes(f"{header}{rows}".encode())
    require_sound(read_coqa, folder / "turns.csv")


@given(made_of("passage", "question", "answer", "sep=", '"', ",", ";", "\t", "\n", "\r", "\ufeff", " ", most=20))
def test_headers(folder, text):
    (folder / "header.csv").write_bytes(text.encode())
    require_sound(read_coqa, folder / "header.csv")


@settings(max_examples=10)
@given(
    st.lists(
        st.tuples(
            st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300),
            made_of("0", "#", ",", ".", "%", "?", ";", '"', "\\", "_", "*", "[", "]", "$", "-", "E+"),
        ),
        min_size=30,
        max_size=30,
    )
)
def test_any_number_format_shows_a_number(folder, cells):
    workbook = Workbook()
    workbook.active.append(["key", "number"])
    for row, (number, number_format) in enumerate(cells, 2):
        workbook.active.append([row, number])
        workbook.active.cell(row, 2).number_format = number_format
    workbook.save(folder / "numbers.xlsx")
    shown = [row.text("number") for row in read_table(folder / "numbers.xlsx", [Column("number")])]
    assert len(shown) == len(cells)
    assert all(any(map(str.isdigit, text)) for text in shown)


@given(
    st.lists(
        st.tuples(made_of("mira", "bees", "-lrb-", "''", ".", "İ", "\xa0", "\x1c", most=2), st.sampled_from("OOBI")),
        max_size=4,
    )
)
def test_zhous_files_restored_from_squad(folder, tagged):
    for part, index in {".source.txt": 0, ".bio": 1}.items():
        (folder / f"zhou{part}").write_bytes(" ".join(pair[index] for pair in tagged).encode())
    (folder / "zhou.target.txt").write_bytes(samples.ZHOU[".target.txt"])
    (folder / "squad.json").write_bytes(samples.as_json(samples.SQUAD))
    require_sound(partial(read_squad, restore_from=folder / "squad.json"), folder / "zhou.source.txt")


@given(made_of("bees ", "bees", "1 ", "-.5", "e9", "nan", "x", " ", "\n", "\r", "\t"))
def test_glove(folder, text):
    (folder / "glove.txt").write_bytes(text.encode())
    with suppress(SqgError):
        vectors = read_word_vectors(str(folder / "glove.txt"), {"bees"}, spare=9, size=8)
        assert len({len(vector) for vector in vectors.values()}) == 1
        assert all(abs(vector).max() < float("inf") for vector in vectors.values())


TAGS = [f"!!{tag} " for tag in ("int", "float", "bool", "binary", "set", "omap", "timestamp")]


@given(made_of("epochs: ", "? ", "<<: ", "&a ", "*a", "- ", "[", "]", "{", "}", "1", ":1", "x", "\n", *TAGS, most=6))
def test_yaml_settings(folder, text):
    (folder / "settings.yaml").write_text(text)
    with suppress(SqgError):
        assert resolve(TrainingSettings, read_yaml_mapping(folder / "settings.yaml")).epochs > 0


@given(st.sampled_from(["epochs=", "minutes=", "schedule=", "=", ""]), made_of("1", "9" * 999, "-", "e", "nan", "none"))
def test_assignments(key, value):
    with suppress(SqgError):
        resolved = resolve(TrainingSettings, parse_assignments([key + value]))
        assert TrainingSettings.model_validate_json(resolved.model_dump_json()) == resolved
