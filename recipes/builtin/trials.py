"""Short trainings of Flan-T5-small that each change one thing in the builtins' recipe, scored on validation."""

from pathlib import Path

import click

import sqg_data
import sqg_models
from recipes.builtin.mixture import STANDALONE_SOURCE, Amounts, build_corpora, write_mixture
from sqg_data.commands.options import PATH

COQA_QUESTIONS = 1600
SETTINGS = {
    "backbone": "google/flan-t5-small",
    "adapter_rank": 8,
    "learning_rate": 3e-3,
    "standalone_source": STANDALONE_SOURCE,
    "validation_questions": 1000,
}
TRIALS = {
    "coqa": (Amounts(COQA_QUESTIONS), {}),
    "squad": (Amounts(COQA_QUESTIONS, squad=800), {}),
    "window": (Amounts(COQA_QUESTIONS), {"window_words": 70}),
    "quac": (Amounts(COQA_QUESTIONS, quac=800), {}),
    "repaired": (Amounts(COQA_QUESTIONS), {}),
}


@click.command(help=__doc__)
@click.argument("data", type=PATH)
@click.argument("names", nargs=-1, type=click.Choice(list(TRIALS)))
@click.option("--work", type=PATH, default="runs/builtin", show_default=True, help="For datasets and runs.")
def main(data: Path, names: tuple[str, ...], work: Path) -> None:
    corpora = build_corpora(data, work)
    for name in names or TRIALS:
        amounts, changes = TRIALS[name]
        folder, coqa = work / f"trial-{name}", None
        if name == "repaired":
            if not (work / "repaired").exists():
                sqg_models.repair(corpora.reference, output=work / "repaired", splits=["train"])
            coqa = sqg_data.Dataset(work / "repaired")
        write_mixture(corpora, amounts, folder / "dataset", coqa)
        result = sqg_models.train(folder / "dataset", output=folder / "run", settings=SETTINGS | changes, resume=True)
        click.echo(f"{name}: validation loss {result.validation['loss']:.4f}")


if __name__ == "__main__":
    main()
