"""Pretrained word vectors, from a GloVe text file, a spaCy model, or a Hugging Face model's input embeddings."""

from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sqg_data.errors import SqgError
from sqg_data.io.files import open_text
from sqg_models.linguistics.spacy_pipelines import load_pipeline

Vector = NDArray[np.float32]

MAX_LINE_CHARACTERS = 100_000
HUB_PREFIX = "hf:"

_LARGEST = float(np.finfo(np.float32).max)


def read_word_vectors(source: str, wanted: Collection[str], spare: int, size: int) -> dict[str, Vector]:
    """Vectors for the `wanted` lower-case words that `source` has, and for its first `spare` other words.

    Sources list common words first, and the spare ones serve passages that training never saw.
    Only a Hugging Face model's vectors are reduced to `size`; the others keep their own.
    """
    if source.startswith(HUB_PREFIX):
        entries = _input_embeddings(source.removeprefix(HUB_PREFIX), wanted, size)
    else:
        entries = _glove(Path(source)) if Path(source).is_file() else _spacy(source)
    vectors: dict[str, Vector] = {}
    for form, vector in entries:
        word = form.lower()
        if word in vectors:
            if form == word:
                vectors[word] = vector
        elif word in wanted:
            vectors[word] = vector
        elif spare > 0 and word.isalpha():
            vectors[word] = vector
            spare -= 1
    if not any(word in vectors for word in wanted):
        raise SqgError(f"{source} has a vector for none of the dataset's words. Name other word_vectors.")
    return vectors


def _glove(path: Path) -> Iterator[tuple[str, Vector]]:
    size = number = 0
    try:
        with open_text(path) as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise ValueError("too long")
                fields = line.rstrip().split(" ")
                if fields == [""] or (number == 1 and len(fields) == 2):  # word2vec's header gives two counts
                    continue
                size = size or len(fields) - 1
                if not 0 < size < len(fields):
                    raise ValueError("too few numbers")
                # A few of GloVe's words hold spaces, so the numbers are counted from the right.
                vector = np.array(fields[-size:], dtype=np.float64)
                if not np.abs(vector).max() <= _LARGEST:  # NaN fails this too
                    raise ValueError("not a 32-bit number")
                yield " ".join(fields[:-size]), vector.astype(np.float32)
    except ValueError as error:
        raise SqgError(
            f"{path}, line {max(number, 1)}: not a word followed by its numbers. Name a whole GloVe text file."
        ) from error


def _spacy(name: str) -> Iterator[tuple[str, Vector]]:
    try:
        vocab = load_pipeline(name, "word_vectors").vocab
    except SqgError as error:
        raise SqgError(
            f"word_vectors '{name}' is neither a file nor an installed spaCy model. "
            "Name a GloVe file, or run: python -m spacy download en_core_web_md"
        ) from error
    table = np.asarray(vocab.vectors.data, dtype=np.float32)
    for key, row in vocab.vectors.key2row.items():
        yield vocab.strings[key], table[row]


def _input_embeddings(name: str, wanted: Collection[str], size: int) -> Iterator[tuple[str, Vector]]:
    """A word's vector is the mean of its subwords' embeddings, reduced to `size` by PCA."""
    from transformers import AutoModel, AutoTokenizer  # slow to import

    from sqg_models.hub import from_pretrained

    tokenizer = from_pretrained(AutoTokenizer, name, "word_vectors")
    table = from_pretrained(AutoModel, name, "word_vectors").get_input_embeddings().weight.detach().float().numpy()
    table = table - table.mean(axis=0)
    _, components = np.linalg.eigh(table.T @ table)  # by rising variance
    table = table @ components[:, -size:]
    own_words = [tokenizer.decode([piece]).strip() for piece in range(len(tokenizer))]
    words = [*filter(str.isascii, own_words), *sorted(wanted)]
    for word, pieces in zip(
        words, tokenizer([f" {word}" for word in words], add_special_tokens=False).input_ids, strict=True
    ):
        if pieces:
            yield word, table[pieces].mean(axis=0)
