import pytest
import spacy

from sqg_data.errors import SqgError
from sqg_models.inputs.syntax_features import parse_excerpts
from sqg_models.inputs.words import excerpt
from sqg_models.linguistics import syntax
from sqg_models.linguistics.syntax import parse
from tests.helpers import make_passage


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SQG_CACHE", str(tmp_path))
    return tmp_path / "results"


@pytest.fixture
def parsed_texts(monkeypatch):
    """What reaches spaCy. The text "Stop." stands for Ctrl-C."""
    seen, tokenized = [], syntax._tokenized

    def record(pipeline, text):
        if text == "Stop.":
            raise KeyboardInterrupt
        seen.append(text)
        return tokenized(pipeline, text)

    monkeypatch.setattr(syntax, "_tokenized", record)
    return seen


def test_tags_and_trees_follow_our_tokens():
    (found,) = parse(["Donald Davies didn't join the well-known BBC."])  # spaCy's own tokens would cut well-known
    assert found.cases == ["title", "title", "lower", "lower", "lower", "lower", "lower", "upper", "lower"]
    assert found.entities[:3] == ["B-PERSON", "I-PERSON", "O"]
    assert (found.parts_of_speech[1], found.relations[1], found.heads[1]) == ("NNP", "nsubj", 4)
    assert found.heads[4] == 4


def test_text_without_capitals_is_parsed_too():
    (found,) = parse(["the dog chased a cat ."])
    assert set(found.cases) == {"lower"}
    assert found.heads == [1, 2, 2, 4, 2, 2]


def test_a_cut_excerpt_keeps_the_whole_sentences_parse():
    passage = make_passage("The old dog chased a small Persian cat.", [("?", "Persian")])
    cut = excerpt(passage, passage.turns, 3)
    (found,) = parse_excerpts([cut])
    assert cut.forms == ["small", "Persian", "cat"]
    assert (found.heads, found.relations[2]) == ([2, 2, 2], "dobj")


def test_each_text_is_parsed_once_and_an_interruption_keeps_the_finished_batches(parsed_texts, monkeypatch):
    monkeypatch.setattr(syntax, "TEXTS_PER_BATCH", 2)
    with pytest.raises(KeyboardInterrupt):
        parse(["Ann ran.", "Ann ran.", "Bob sat.", "Stop."])
    first = parse(["Bob sat.", "Zoë left Oslo.", "Ann ran."])
    assert parse(["Bob sat.", "Zoë left Oslo.", "Ann ran."]) == first
    assert parsed_texts == ["Ann ran.", "Bob sat.", "Zoë left Oslo."]


def test_a_damaged_cache_is_named(cache):
    parse(["Ann ran."])
    (file,) = cache.iterdir()
    assert file.name.startswith("en_core_web_sm-")
    file.write_text("not a database" * 100)
    with pytest.raises(SqgError, match=f"{file.name} cannot be used.*Delete it"):
        parse(["Ann ran."])


def test_a_pipeline_without_a_parser_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(SqgError, match="lacks a tagger, a parser"):
        parse(["Ann ran."], str(tmp_path / "blank"))
