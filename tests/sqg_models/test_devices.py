"""What must hold on a GPU, checked on a simulated one: tensors stay on their device, and the host seldom waits."""

import re
import threading
from pathlib import Path

import pytest
import torch

import cli
import sqg_models
from sqg_data.errors import SqgError
from sqg_models.decoding import beam_search
from sqg_models.doctor.trials import TINY_PASSAGES
from sqg_models.generation import ask_blind
from sqg_models.hardware import choose_device, make_accelerator
from sqg_models.layers import contextual
from sqg_models.linguistics import masked_lm
from sqg_models.models import MODELS, model_class
from sqg_models.runs.run import Run
from sqg_models.training.updates import Updater
from tests.helpers import refusal, run
from tests.sqg_models.models.pretrained.test_backbones import backbone_folder
from tests.sqg_models.simulated_gpu import GPU, SimulatedGPU, WrongDeviceError
from tests.sqg_models.tiny import set_options

OUR_CODE = (str(Path(sqg_models.__file__).parent), __file__)
VARIANTS = [
    *((name, {}) for name in MODELS),
    ("ignd", {"decoder": "light"}),
    ("ignd", {"share_tag_states": False}),
    ("pretrained", {"adapter_rank": 2}),
]
every_model = pytest.mark.parametrize(("name", "changes"), VARIANTS, ids=str)


def our_synchronisations(gpu):
    """Not those within transformers, nor those of the models that resolve pronouns or answer questions."""
    return [place for place in gpu.synchronisations if place.startswith(OUR_CODE) and "linguistics" not in place]


def move(model, gpu):
    """Copying the weights happens once, so it does not count. A frozen BERT would follow on its first use."""
    model.to(GPU)
    if bert := getattr(model, "contextual", None):
        bert._frozen.model.to(GPU)
    gpu.synchronisations.clear()
    return model


def synchronisations_of_an_update(model, progress=0.0):
    examples = model.examples(TINY_PASSAGES)
    with SimulatedGPU() as gpu:
        updater = Updater(move(model, gpu).train(), make_accelerator())
        updater.update(examples, step=0, progress=progress, rate=0.1)
        return our_synchronisations(gpu)


def words_and_synchronisations(model, monkeypatch):
    """Also requires the CPU's questions."""
    on_cpu, words, constrain = ask_blind(model.eval(), TINY_PASSAGES), [], beam_search.constrain
    monkeypatch.setattr(beam_search, "constrain", lambda *inputs: words.append(1) or constrain(*inputs))
    with SimulatedGPU() as gpu:
        assert ask_blind(move(model, gpu), TINY_PASSAGES) == on_cpu
        return len(words), our_synchronisations(gpu)


@pytest.fixture(autouse=True)
def _no_helper_outlives_its_gpu():
    """These are cached with their weights on a device, which ends with the test."""
    yield
    contextual._load.cache_clear()
    masked_lm.load_masked_lm.cache_clear()


@every_model
def test_an_update_never_synchronises(untrained, name, changes):
    assert synchronisations_of_an_update(untrained(name, **changes)) == []


@pytest.mark.parametrize("name", ["graph2seq", "redr", "qpp-qap"])
def test_reinforcement_learning_synchronises_only_to_read_questions(untrained, name):
    places = synchronisations_of_an_update(untrained(name, max_question_length=7), progress=1.0)
    assert any("sampling.py" in place for place in places)
    assert len(places) <= 3  # sampled, greedy and references


@every_model
def test_a_search_synchronises_once_in_eight_words_and_finds_what_the_cpu_does(untrained, name, changes, monkeypatch):
    words, places = words_and_synchronisations(untrained(name, max_question_length=7, **changes), monkeypatch)
    assert len(places) == (1 if name in ("pretrained", "syntactic-rules") else words / 8) > 0, places


def test_a_decoder_only_backbone_keeps_to_its_device(untrained, tmp_path, monkeypatch):
    saving = {"micro_batch_size": 5, "gradient_checkpointing": True, "adapter_rank": 2, "max_question_length": 3}
    settings = {"backbone": backbone_folder("llama", tmp_path), **saving}
    assert synchronisations_of_an_update(untrained("pretrained", **settings)) == []
    _, places = words_and_synchronisations(untrained("pretrained", **settings), monkeypatch)
    assert len(places) == 1


def test_a_whole_training_synchronises_less_than_once_a_step_and_loads_in_the_background(
    synthetic_dataset, stand_ins, tmp_path, monkeypatch
):
    kind, threads = model_class("copynet"), []
    collate = kind.collate
    monkeypatch.setattr(kind, "collate", lambda *inputs: threads.append(threading.current_thread()) or collate(*inputs))

    def train(steps, device):
        settings = stand_ins.settings("copynet", max_steps=steps, batch_size=1, validate_every=99, select_by="loss")
        settings |= {"device": device, "logged_questions": 0, "max_question_length": 2}
        with SimulatedGPU() as gpu:
            folder = sqg_models.train(
                synthetic_dataset, model="copynet", output=tmp_path / f"{steps}{device}", settings=settings
            ).run
        return len(gpu.synchronisations), Run(folder).load_model().state_dict()

    (_, on_cpu), in_background = train(11, "cpu"), len(set(threads))
    (short, _), (long, on_gpu) = train(1, str(GPU)), train(11, str(GPU))
    assert long - short == 1
    assert in_background == 1 < len(set(threads))
    torch.testing.assert_close(on_gpu, on_cpu)


FAULTS = {
    "a value is read": lambda x: x * x.max().item(),
    "a tensor is a condition": lambda x: x if x.isfinite().all() else -x,
    "a mask selects": lambda x: x + x[x > 0].sum(),
    "a size depends on values": lambda x: x + len(x.nonzero()),
    "a list indexes": lambda x: x + x[..., [0]],
    "a list is copied": lambda x: x + torch.tensor([1.0], device=x.device),
    "a copy blocks": lambda x: x + torch.ones(1).to(x.device),
    "a result comes back": lambda x: x + x.detach().cpu().sum(),
}


def planted(model, fault):
    model.output.register_forward_hook(lambda _layer, _inputs, logits: fault(logits))
    return model


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_synchronisation_is_caught(untrained, fault, monkeypatch):
    assert synchronisations_of_an_update(planted(untrained("seq2seq"), FAULTS[fault]))
    model = planted(untrained("seq2seq", max_question_length=2), FAULTS[fault])
    words, places = words_and_synchronisations(model, monkeypatch)
    assert len(places) > words


def test_a_planted_tensor_on_the_wrong_device_is_caught(untrained, monkeypatch):
    def fault(logits):
        return logits + torch.zeros(logits.size(-1))

    with pytest.raises(WrongDeviceError, match=r"test_devices\.py"):
        synchronisations_of_an_update(planted(untrained("seq2seq"), fault))
    with pytest.raises(WrongDeviceError, match=r"test_devices\.py"):
        words_and_synchronisations(planted(untrained("seq2seq"), fault), monkeypatch)


def peak_memory(model):
    with SimulatedGPU() as gpu:
        Updater(model.to(GPU), make_accelerator()).update(model.examples(TINY_PASSAGES), step=0, progress=0, rate=0.1)
    return gpu.peak


@pytest.mark.parametrize("saving", [{"micro_batch_size": 3}, {"gradient_checkpointing": True}], ids=str)
@pytest.mark.parametrize("name", ["dual-graph", "pretrained"])
def test_accumulation_and_checkpointing_save_memory(untrained, name, saving):
    assert peak_memory(untrained(name, optimizer="sgd", **saving).train()) < 0.8 * peak_memory(
        untrained(name, optimizer="sgd").train()
    )


def test_out_of_memory_names_settings_that_then_fit(synthetic_dataset, stand_ins, untrained, tmp_path):
    sizes = {"optimizer": "sgd", "select_by": "loss", "generation_batch_size": 1, "logged_questions": 0}
    settings = stand_ins.settings("copynet", max_steps=1, device=GPU, **sizes)
    command = ["train", synthetic_dataset, "--model", "copynet", "-o", tmp_path / "run", *set_options(settings)]
    memory = 0.8 * peak_memory(untrained("copynet", **sizes))
    with SimulatedGPU(memory):
        message = refusal(cli.sqg, *command)
    advice = re.search(r"at step 1\. With (--resume --set micro_batch_size.*), the longest", message)
    assert advice, message
    with SimulatedGPU(memory):
        assert "Trained" in run(cli.sqg, *command, *advice[1].split()).stdout

    weights = sum(parameter.nbytes for parameter in Run(tmp_path / "run").load_model().parameters())
    with SimulatedGPU(1.2 * weights):
        assert "Not even one example fits" in refusal(cli.sqg, *command, "--overwrite")
    with SimulatedGPU(1.2 * weights):
        asking = ["-o", tmp_path / "out.jsonl", *set_options({"device": GPU, "generation_batch_size": 64})]
        sqg_models.train(synthetic_dataset, output=tmp_path / "run", resume=True)
        assert "--set generation_batch_size=16" in refusal(
            cli.sqg, "generate", tmp_path / "run", synthetic_dataset, *asking
        )


@pytest.mark.parametrize(("name", "message"), [("gpu", "Choose from auto"), ("cuda:99", "sqg doctor")])
def test_a_device_that_is_not_there_is_refused_by_the_name_that_chose_it(name, message, monkeypatch):
    with pytest.raises(SqgError, match=f"device.*{message}"):
        choose_device(name)
    monkeypatch.setenv("SQG_DEVICE", name)
    with pytest.raises(SqgError, match=f"SQG_DEVICE.*{message}"):
        choose_device()
    assert choose_device("CPU") == torch.device("cpu")
