"""Train the adapter of `sqg repair`, calibrate it, and print its figures on held-out labels.

python -m recipes.repair.train REFERENCE_CORPUS -o sqg_models/shipped/repair
"""

import tempfile
from pathlib import Path

import click
import torch

from recipes.repair.calibrating import calibrate, check_rewriting, check_second_look, look_at_held_out
from recipes.repair.fitting import fit
from recipes.repair.labelled import Corpus
from sqg_data.commands.options import PATH, print_json
from sqg_data.io.atomic import atomic_file, write_text
from sqg_models.backbones.loading import load_backbone
from sqg_models.hardware import choose_device
from sqg_models.linguistics.result_cache import open_cache
from sqg_models.repairing.model import ADAPTER_FILES, RepairModel
from sqg_models.repairing.pipeline import CALIBRATION_FILE, MODEL_NAME, cached

BACKBONE, REVISION = "google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
LEAST_NEED = 0.3  # chosen on the held-out labels and the even-numbered half of the reference


@click.command()
@click.argument("dataset", type=PATH)
@click.option("-o", "--output", type=PATH, default="runs/repair", show_default=True, help="The adapter's folder.")
@click.option("--epochs", type=click.IntRange(0), default=3, show_default=True, help="0 only calibrates OUTPUT.")
def main(dataset: Path, output: Path, epochs: int) -> None:
    """Learn from the labelled turns of DATASET, which is the reference corpus."""
    corpus = Corpus(dataset)
    if epochs:
        _train(corpus, output, epochs)
    model = RepairModel(output)
    with open_cache(MODEL_NAME, model.fingerprint) as cache:
        respond = cached(model.respond, cache)
        looked = look_at_held_out(corpus, respond)
        write_text(output / CALIBRATION_FILE, f"{calibrate(looked, LEAST_NEED).model_dump_json(indent=2)}\n")
        figures = {"second_look": check_second_look(looked), "rewriting": check_rewriting(corpus, respond, LEAST_NEED)}
    print_json({task: {name: round(float(value), 3) for name, value in each.items()} for task, each in figures.items()})


def _train(corpus: Corpus, output: Path, epochs: int) -> None:
    backbone, tokenizer = load_backbone(BACKBONE, REVISION)
    device = choose_device()
    has_bf16 = device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    backbone.to(device, torch.bfloat16 if has_bf16 else torch.float32)
    model = fit(backbone, tokenizer, list(corpus.gaps()), list(corpus.doubts()), epochs)
    model.peft_config["default"].revision = REVISION
    with tempfile.TemporaryDirectory() as saved:  # PEFT would also write over the card
        model.half().save_pretrained(saved)
        for name in ADAPTER_FILES:
            with atomic_file(output / name) as draft:
                draft.write_bytes(Path(saved, name).read_bytes())


if __name__ == "__main__":
    main()
