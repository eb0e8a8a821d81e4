"""The share of a `pretrained` run's validation questions that int8 changes, with and without smoothing."""

import tempfile
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import click

from sqg_data import Dataset
from sqg_data.commands.options import PATH, dataset_argument
from sqg_data.terminal import aligned
from sqg_models.backbones.conversion import ConvertedModel, convert
from sqg_models.exporting.calibration import calibration_samples
from sqg_models.exporting.converted import ConvertedGenerator
from sqg_models.generation import ask_blind
from sqg_models.metrics.quick_scores import overlap_scores
from sqg_models.runs.run import Run

WAYS = {"CTranslate2 float32": (False, False), "int8, unsmoothed": (True, False), "int8": (True, True)}


@click.command(help=__doc__)
@click.argument("run", type=PATH)
@dataset_argument
@click.option("--beam-size", type=click.IntRange(1, 100), help="By default, the run's.")
@click.option("--transformers", is_flag=True, help="Compare with transformers' questions, which is slow.")
def main(run: Path, dataset: Path, beam_size: int | None, transformers: bool) -> None:
    stored, passages = Run(run), list(Dataset(dataset).passages("validation"))
    settings = stored.decoding_settings({"ground_pronouns": None} | ({"beam_size": beam_size} if beam_size else {}))
    models = {"transformers": stored.load_model(settings=settings)} if transformers else {}
    for name, (int8, smoothed) in WAYS.items():
        backbone = stored.load_model().merged()
        without_smoothing = nullcontext() if smoothed else patch("sqg_models.backbones.conversion.smooth")
        with tempfile.TemporaryDirectory() as work, without_smoothing:
            convert(backbone, Path(work, "model"), int8_samples=calibration_samples(settings) if int8 else ())
            models[name] = ConvertedGenerator(ConvertedModel(Path(work, "model"), backbone.tokenizer), settings)

    references = [turn.question for passage in passages for turn in passage.turns]
    asked = {name: [each for own in ask_blind(model, passages) for each in own] for name, model in models.items()}
    first = next(iter(asked.values()))
    rows = [["Way", "Changed", "BLEU-3", "ROUGE-L"]]
    for name, questions in asked.items():
        changed, scores = fmean(map(str.__ne__, questions, first)), overlap_scores(questions, references)
        rows.append([name, f"{changed:.1%}", f"{scores['bleu_3']:.2f}", f"{scores['rouge_l']:.2f}"])
    click.echo(aligned(rows))


if __name__ == "__main__":
    main()
