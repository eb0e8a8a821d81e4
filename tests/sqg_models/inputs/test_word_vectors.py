import gzip

import numpy as np
import pytest
import spacy
import torch

from sqg_data import SqgError
from sqg_models.inputs.word_vectors import read_word_vectors
from tests.sqg_models.tiny import tiny_model

GLOVE = "the 1 2 3\nBees 9 9 9\nzebra 0 0 1\n. . . 4 4 4\nbees 2 4 6\nyak 0 1 0\n"


def as_lists(vectors):
    return {word: vector.tolist() for word, vector in vectors.items()}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("glove.txt.gz", gzip.compress(GLOVE.encode())),
        ("word2vec.txt", ("\ufeff6 3\n" + GLOVE + "\n").replace("\n", " \r\n").encode()),
    ],
    ids=["glove", "gzip", "word2vec"],  # gzip's bytes hold the time, so workers would disagree on an id made of them
)
def test_reads_wanted_words_and_the_first_spare_ones(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    found = read_word_vectors(str(tmp_path / name), {"the", "bees", "absent"}, spare=1, size=8)
    assert as_lists(found) == {"the": [1, 2, 3], "bees": [2, 4, 6], "zebra": [0, 0, 1]}


@pytest.mark.parametrize("content", ["the 1 2 3\nbees 1 2", "the 1 2 3\nbees 1 x 3"])
def test_a_broken_line_is_named(tmp_path, content):
    (tmp_path / "glove.txt").write_text(content)
    with pytest.raises(SqgError, match=r"glove.txt, line 2"):
        read_word_vectors(str(tmp_path / "glove.txt"), {"the"}, spare=0, size=8)


def test_reads_a_spacy_model(tmp_path):
    pipeline = spacy.blank("en")
    pipeline.vocab.set_vector("Bees", np.array([1.0, 2.0], dtype="float32"))
    pipeline.to_disk(tmp_path / "model")
    assert as_lists(read_word_vectors(str(tmp_path / "model"), {"bees"}, spare=0, size=8)) == {"bees": [1, 2]}


def test_a_missing_source_names_the_remedy():
    with pytest.raises(SqgError, match="spacy download"):
        read_word_vectors("no_such_vectors", {"the"}, spare=0, size=8)


def test_a_model_starts_from_the_vectors_and_knows_spare_words(tmp_path):
    (tmp_path / "glove.txt").write_text(GLOVE)
    model = tiny_model("copynet", word_vectors=str(tmp_path / "glove.txt"), freeze_word_vectors=True)
    the, bees, zebra = model.embedding.weight[[model.vocabulary.ids[word] for word in ("the", "bees", "zebra")]]
    torch.testing.assert_close(2 * the, bees)
    assert zebra[0] == 0
    assert model.settings.embedding_size == 3
    assert not model.embedding.weight.requires_grad


def test_real_glove_puts_related_words_together(shared):
    vectors = read_word_vectors(
        str(shared / "data/glove/glove.6B.50d-subset.txt.gz"), {"he", "she", "water"}, spare=0, size=8
    )
    assert np.linalg.norm(vectors["he"] - vectors["she"]) < np.linalg.norm(vectors["he"] - vectors["water"])


def test_a_hub_models_input_layer_gives_vectors_even_for_words_in_several_pieces():
    wanted = {"monday", "tuesday", "horse", "zebralike"}
    vectors = read_word_vectors("hf:distilbert/distilbert-base-uncased", wanted, spare=100, size=32)
    assert len(vectors) == 104
    assert vectors["zebralike"].shape == (32,)
    monday, tuesday, horse = (vectors[word] for word in ("monday", "tuesday", "horse"))
    assert 2 * np.linalg.norm(monday - tuesday) < np.linalg.norm(monday - horse)
