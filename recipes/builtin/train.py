"""Train the builtin NAME again from the corpora in DATA, and put it in the package. Repeating the command resumes."""

import shutil
from pathlib import Path

import click
from safetensors.torch import load_file

import sqg_models
from recipes.builtin.mixture import STANDALONE_SOURCE, Amounts, build_corpora, write_mixture
from sqg_data import Dataset
from sqg_data.commands.options import PATH
from sqg_data.io.atomic import atomic_folder, write_text
from sqg_models.runs.builtins import SHIPPED, LearnedText
from sqg_models.runs.checkpoints import write_tensors
from sqg_models.runs.run import ASSETS_FOLDER, BEST_FILE, RECORD_FILE, SCORES_FILE, Run

SHARED_SETTINGS = {
    "adapter_rank": 8,
    "batch_size": 8,
    "learning_rate": 1.5e-3,
    "window_words": 70,
    "ground_pronouns": "opening",
    "standalone_source": STANDALONE_SOURCE,
    "validation_questions": 1000,
    "checkpoint_minutes": 2,
    "int8": True,
}
# CoQA's permitted passages have 4,702 questions. Each mixture is read once, unless its budget ends first.
RECIPES = {
    "builtin-small": (
        Amounts(coqa=14_000, squad=10_000),
        {
            "backbone": "google/flan-t5-small",
            "backbone_revision": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
            "minutes": 60,
        },
    ),
    "builtin": (
        Amounts(coqa=9400, squad=4000),
        {
            "backbone": "google/flan-t5-base",
            "backbone_revision": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
            "max_steps": 857,
        },
    ),
    "builtin-large": (
        Amounts(coqa=4700, squad=4000),
        {
            "backbone": "google/flan-t5-large",
            "backbone_revision": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
            "minutes": 300,
            "adapter_rank": 4,  # so that all the shipped adapters stay under 25 MB together
        },
    ),
}


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(RECIPES)))
@click.argument("data", type=PATH)
@click.option("--work", type=PATH, default="runs/builtin", show_default=True, help="For datasets and runs.")
def main(name: str, data: Path, work: Path) -> None:
    amounts, settings = RECIPES[name]
    dataset, run = work / name / "dataset", work / name / "run"
    write_mixture(build_corpora(data, work), amounts, dataset)
    sqg_models.train(dataset, output=run, settings=SHARED_SETTINGS | settings, resume=True)
    pack(Run(run), Dataset(dataset), SHIPPED / name)
    click.echo(f"Wrote {SHIPPED / name}. Score it, and bring its card up to date.")


def pack(run: Run, dataset: Dataset, folder: Path) -> None:
    """Keep what generating and `--init` need: the best weights in 16 bits, without the optimiser. The card stays."""
    with atomic_folder(folder, owned=()) as draft:
        weights = {name: tensor.half() for name, tensor in load_file(run.path / BEST_FILE).items()}
        write_tensors(draft / BEST_FILE, weights, {"state": run.state.model_dump_json()})
        write_text(draft / RECORD_FILE, run.record.model_dump_json(indent=2) + "\n")
        shutil.copy(run.path / SCORES_FILE, draft)
        shutil.copytree(run.path / ASSETS_FOLDER, draft / ASSETS_FOLDER)
        LearnedText.record(draft, dataset.passages("train"))


if __name__ == "__main__":
    main()
