"""spaCy's trained pipelines, by name or from a folder."""

from functools import cache
from typing import TYPE_CHECKING

from sqg_data.errors import SqgError

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_PIPELINE = "en_core_web_sm"


@cache
def load_pipeline(name: str, setting: str = "spacy_model") -> "Language":
    """Loaded once and shared, so callers must not change it. Errors name the `setting` that gave `name`."""
    import spacy  # slow to import

    missing = SqgError(
        f"{setting} '{name}' is not an installed spaCy model, nor a model's folder. "
        f"Run: python -m spacy download {DEFAULT_PIPELINE}"
    )
    # A stored run can give the name, and spaCy would import any package that has it.
    if spacy.util.is_package(name) and name not in spacy.util.get_installed_models():
        raise missing
    try:
        return spacy.load(name)
    except OSError as error:
        raise missing from error
    except ValueError as error:
        raise SqgError(
            f"{setting} '{name}' is damaged ({str(error).strip().splitlines()[0]}). Name another."
        ) from error


@cache
def base_form(verb: str, name: str = DEFAULT_PIPELINE) -> str:
    """As "sell" for "sold". A pipeline without a lemmatiser leaves the verb as it is."""
    from spacy.tokens import Doc  # slow to import

    pipeline = load_pipeline(name)
    if not pipeline.has_pipe("lemmatizer"):
        return verb
    return pipeline.get_pipe("lemmatizer")(Doc(pipeline.vocab, words=[verb], pos=["VERB"]))[0].lemma_
