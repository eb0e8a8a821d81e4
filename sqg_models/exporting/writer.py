"""`export`: writing a run's `export` folder."""

from importlib.util import find_spec
from pathlib import Path

from sqg_data.errors import SqgError, missing_extra
from sqg_data.io.atomic import atomic_folder, write_text
from sqg_data.progress import note
from sqg_models.exporting.card import model_card
from sqg_models.exporting.int8 import INT8_FOLDER, write_int8
from sqg_models.models.pretrained.model import Pretrained
from sqg_models.runs.run import EXPORT_FOLDER, Run


def export(run: str | Path) -> Path:
    """Export the best weights of a `pretrained` run as a Hugging Face model with a card.

    With the `fast` extra, the folder also holds an int8 CTranslate2 model, which `Asker` and `generate` then use.

    Args:
        run: The run's folder.

    Returns:
        The `export` folder inside the run.

    Example:
        >>> import sqg_models
        >>> trained = sqg_models.train(model="pretrained", output="t5-run", preset="small", settings={"max_steps": 2})
        >>> sqg_models.export(trained.run).name
        'export'
    """
    stored = Run(run)
    model = stored.load_model()
    if not isinstance(model, Pretrained):
        raise SqgError(f"{stored.path} is a run of {stored.record.model}. Only `pretrained` runs can be exported.")
    folder = stored.path / EXPORT_FOLDER
    with atomic_folder(folder, owned=[INT8_FOLDER]) as draft:
        model.backbone.generation_config = model.generation_config()
        model.backbone.save_pretrained(draft)
        model.tokenizer.save_pretrained(draft)
        write_text(draft / "README.md", model_card(stored, model.settings))
        if find_spec("ctranslate2"):
            write_int8(draft, stored.state.step)
        else:
            note(str(missing_extra("The int8 model", "fast")))
    return folder
