import gzip
import json
import math
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from transformers import AutoTokenizer, RobertaConfig, RobertaModel

import cli
from sqg_data import Prediction, SqgError
from sqg_models import evaluate, evaluate_lines
from sqg_models.evaluation import lines
from tests.helpers import refusal, run
from tests.sqg_models.tiny import PASSAGES

NAMES = ["bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l"]
HYPOTHESES = ["Who was in the park?", "What did he do?", "Where?", "What did she purchase?"]
FIRST = ["Who was at the park?", "What was he doing there?", "On what?", "What did she buy?"]
SECOND = ["Who sat there?", "What did he do then?", "Where was it?", "What did she get for him?"]
COMMAND = ["evaluate", "--no-meteor", "--hypotheses", "h.txt", "--references", "a.txt"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"h.txt": HYPOTHESES, "a.txt": FIRST, "b.txt": SECOND}.items():
        Path(name).write_text("\n".join(text) + "\n")


def scored(*options):
    return json.loads(run(cli.sqg, *COMMAND, *options, "--json").stdout)


def test_du_et_als_outputs_get_their_published_scorers_figures(shared):
    files = [shared / f"data/metrics/du-test-{side}.txt" for side in ("hypotheses", "references")]
    printed = run(cli.sqg, "evaluate", "--hypotheses", files[0], "--references", files[1], "--no-meteor", "--json")
    result = json.loads(printed.stdout)
    assert [round(result[name], 4) for name in NAMES] == [33.9643, 18.5706, 11.9603, 8.1481, 34.2228]
    assert result["signature"].startswith("lines:11877|refs:1|case:kept|tok:none|")
    assert "already tokenised" in printed.stderr


def test_plain_text_is_tokenised_and_the_lengths_are_given():
    result = scored()
    assert [result[name] for name in NAMES] == pytest.approx([64.6273, 45.4466, 33.3114, 4.66236e-3, 63.9017], rel=1e-5)
    assert (result["hypothesis_tokens"], result["reference_tokens"]) == (18, 20)
    assert (result["length_ratio"], result["brevity_penalty"]) == pytest.approx((0.9, math.exp(1 - 1 / 0.9)))
    assert scored("--no-tokenize")["hypothesis_tokens"] == 14
    assert "Brevity penalty: 0.895 (length ratio 0.900: 18 tokens" in run(cli.sqg, *COMMAND).stdout


def test_references_can_be_listed_after_one_option_or_each_after_its_own():
    both = scored("b.txt")
    assert both == scored("--references", "b.txt")
    assert both["bleu_2"] > scored()["bleu_2"]
    assert "|refs:2|" in both["signature"]
    assert "|refs:var|" in evaluate_lines(HYPOTHESES, [FIRST, ["", *SECOND[1:]]], meteor=False).signature


def test_the_dataset_route_gives_the_same_figures(tiny_dataset):
    turns = [(passage.id, turn) for passage in PASSAGES for turn in passage.turns]
    asked = ["Who?", "who ?", "Where are the hives?", *["What?"] * 4]
    predictions = [Prediction(name, turn.turn_id, each) for (name, turn), each in zip(turns, asked, strict=True)]
    one = evaluate(predictions, tiny_dataset, meteor=False)
    other = evaluate_lines(asked, [[turn.question for _, turn in turns]], meteor=False)
    for name in (*NAMES, "brevity_penalty", "length_ratio", "distinct"):
        assert getattr(one, name) == getattr(other, name)
    assert (one.distinct.generated, one.distinct.reference) == pytest.approx((100 * 3 / 7, 100))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: (text.replace(" ", "  ").replace("\n", " \t\n") + "\n\n").encode(),
        lambda text: text.replace(" ", "\u2028").encode(),  # which `splitlines` would take for a line's end
        lambda text: gzip.compress(text.encode()),
    ],
)
@pytest.mark.parametrize("name", ["h.txt", "a.txt"])
def test_a_file_as_people_save_it_scores_the_same(name, save):
    expected = scored()
    Path(name).write_bytes(save(Path(name).read_text()))
    assert scored() == expected


def test_an_empty_hypothesis_keeps_its_place_and_debris_is_named():
    Path("h.txt").write_text(f"\n{FIRST[1]}</s>\n{FIRST[2]}\n\n")
    warnings = run(cli.sqg, *COMMAND).stderr
    assert "h.txt, line 1: empty, and so scores nothing (2 in all)" in warnings
    assert "special tokens" in warnings
    assert scored("--clean")["rouge_l"] == pytest.approx(50)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("h.txt", "Who?\n", "h.txt has 1 line, and a.txt has 4"),
        ("h.txt", "Who?\n" * 5, "h.txt has 5 lines, and a.txt has 4"),
        ("a.txt", "Who?\n\nWho?\nWho?\n", "a.txt, line 2: there is no reference"),
        ("a.txt", "\n", "a.txt has no text"),
        ("a.txt", "Who?\tWhom?\n", "a.txt, line 1: a tab"),
        ("h.txt", '{"question": "Who?"}\n' * 4, "sqg evaluate FILE DATASET"),
        ("h.txt", "Who?\n" * 11, "more than 10 lines"),
    ],
)
def test_files_that_do_not_line_up_are_refused(name, text, message, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINES", 10)
    Path(name).write_text(text)
    assert message in refusal(cli.sqg, *COMMAND)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate"], "Name PREDICTIONS"),
        (COMMAND[:4], "go together"),
        ([*COMMAND, "--qa"], "--qa needs a dataset"),
        (["evaluate", "h.txt", "--references", "a.txt"], "PREDICTIONS needs a dataset"),
    ],
)
def test_the_two_routes_do_not_mix(arguments, message):
    assert message in refusal(cli.sqg, *arguments)


def test_without_java_the_other_scores_are_still_given(monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = evaluate_lines("h.txt", "a.txt")
    assert (result.meteor, result.rouge_l) == (None, scored()["rouge_l"])
    assert result.meteor_unavailable.startswith("METEOR needs")


def test_bertscore_matches_words_in_the_chosen_layer(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "initializer_range": 0.5}
    model = RobertaModel(RobertaConfig(num_hidden_layers=2, **sizes)).eval()
    for part in (model, tokenizer):
        part.save_pretrained("tiny")

    def precision(hypothesis, reference):
        """Equation 1, with the space in front that the authors give RoBERTa."""
        inputs = (tokenizer(f" {text}", return_tensors="pt") for text in (hypothesis, reference))
        ours, theirs = (F.normalize(model(**each, output_hidden_states=True).hidden_states[1][0]) for each in inputs)
        return 100 * (ours @ theirs.T)[1:-1].amax(1).mean().item()

    Path("h.txt").write_text("\n".join(["", *HYPOTHESES[1:]]))
    result = scored("b.txt", "--bertscore", "--set", "bertscore_model=tiny", "--set", "bertscore_layer=1")["bertscore"]
    rows = list(zip(HYPOTHESES, FIRST, SECOND, strict=True))[1:]
    expected = sum(max(precision(ours, each) for each in theirs) for ours, *theirs in rows) / 4
    assert result["precision"] == pytest.approx(expected, rel=1e-4)
    assert result["signature"].startswith("model:tiny|layer:1|")
    with pytest.raises(SqgError, match="from 1 to 2: --set bertscore_layer"):
        evaluate_lines("h.txt", "a.txt", meteor=False, bertscore=True, bertscore_settings={"bertscore_model": "tiny"})
