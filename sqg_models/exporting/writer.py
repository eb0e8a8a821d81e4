"""`export`: writing a run's `export` folder."""

from pathlib import Path

from sqg_data.errors import SqgError, missing_extra
from sqg_data.io.atomic import atomic_folder
from sqg_data.io.cards import write_card
from sqg_data.io.outputs import check_output_folder
from sqg_data.progress import note
from sqg_models.backbones.conversion import has_ctranslate2
from sqg_models.exporting.card import model_card
from sqg_models.exporting.converted import INT8_FOLDER, write_int8
from sqg_models.models.pretrained.model import Pretrained
from sqg_models.runs.run import EXPORT_FOLDER, Run


def export(run: str | Path, *, output: str | Path | None = None) -> Path:
    """Export the best weights of a `pretrained` run as a Hugging Face model with a card.

    With the `fast` extra, the folder also holds an int8 CTranslate2 model, which `Asker` and `generate` then use.

    Args:
        run: The run's folder, or a builtin's name. An adapter is merged into its backbone.
        output: A new folder to write. By default it is `export` inside the run, the only place where `Asker` and
            `generate` look for it; or, for a builtin, NAME-export.

    Returns:
        The folder that was written.

    Example:
        >>> import sqg_models
        >>> trained = sqg_models.train(model="pretrained", output="t5-run", preset="small", settings={"max_steps": 2})
        >>> sqg_models.export(trained.run).name
        'export'
    """
    stored = Run(run)
    if stored.record.model != "pretrained":
        raise SqgError(f"{stored.path} is a run of {stored.record.model}. Only `pretrained` runs can be exported.")
    folder = _folder(stored, output)
    model = stored.load_model()
    assert isinstance(model, Pretrained)
    backbone = model.merged()
    with atomic_folder(folder, owned=[INT8_FOLDER]) as draft:
        backbone.model.generation_config = model.generation_config()
        backbone.model.save_pretrained(draft)
        backbone.tokenizer.save_pretrained(draft)
        write_card(model_card(stored, model.settings, backbone.model.config), draft, folder)
        if has_ctranslate2():
            write_int8(backbone, model.settings, draft, stored.state.step)
        else:
            note(str(missing_extra("The int8 model", "fast")))
    return folder


def _folder(run: Run, output: str | Path | None) -> Path:
    if output is None and not run.is_builtin:
        return run.path / EXPORT_FOLDER
    folder = Path(output or f"{run.name}-export")
    check_output_folder(folder)
    if folder.is_dir() and any(folder.iterdir()):
        raise SqgError(f"{folder} is not empty, so it is left alone. Name a new folder with -o.")
    return folder
