"""The comparisons with a release catch what would break a program, and let additions pass."""

from dataclasses import make_dataclass

import click
import pytest

from tests.released.interface import describe_commands, describe_names
from tests.released.json_keys import key_paths
from tests.released.snapshots import changed_results, interface_breaks, write_once


def function_breaks(released, today):
    return interface_breaks(describe_names({"f": released}), describe_names({"f": today}))


@pytest.mark.parametrize(
    ("today", "first_break"),
    [
        (lambda run, split="test", *, seed=0: None, None),
        (lambda run, split="test", limit=5, *, seed=0, quiet=False: None, None),
        (lambda run="builtin", split="test", seed=0: None, None),
        (lambda run, split="test": None, "f parameters seed: is gone"),
        (lambda run, split="test", *, seed=1: None, "f parameters seed default: was '0', is '1'"),
        (lambda run, seed=0, split="test": None, "f parameters split position: was 2, is 3"),
        (lambda run, *, split="test", seed=0: None, "f parameters split position: is gone"),
        (lambda run, /, split="test", *, seed=0: None, "f parameters run keyword: is gone"),
        (lambda run, split="test", *, seed=0, device: None, "f parameters device: is new, and required"),
        (lambda run, split, *, seed=0: None, "f parameters split default: is gone"),
    ],
)
def test_a_functions_parameters(today, first_break):
    breaks = function_breaks(lambda run, split="test", *, seed=0: None, today)
    assert next(iter(breaks), None) == first_break


def returning(class_name, *fields):
    result = make_dataclass(class_name, [(field, str) for field in fields])
    result.__module__ = "annotation.internal"

    def function() -> list[result]: ...

    return function


def test_a_result_that_is_not_exported_may_be_renamed_and_grow_but_keeps_its_fields():
    released = returning("Handout", "person", "place")
    assert function_breaks(released, returning("Delivery", "person", "place", "stage")) == []
    assert function_breaks(released, returning("Handout", "person")) == ["f returns attributes place: is gone"]


RUN, COUNT = click.Argument(["run"]), click.Argument(["count"], default=1)


def via(spellings=("-v", "--via"), choices=("csv", "xlsx"), default="csv"):
    return click.Option(spellings, type=click.Choice(choices), default=default)


@pytest.mark.parametrize(
    ("today", "first_break"),
    [
        ([RUN, COUNT, via(choices=("csv", "ods", "xlsx")), click.Option(["--quiet"], is_flag=True)], None),
        ([click.Argument(["model"], default="builtin"), COUNT, via()], None),
        ([RUN, COUNT], "c --via: is gone"),
        ([RUN, COUNT, via(spellings=["--via"])], "c --via also: is gone"),
        ([RUN, COUNT, via(choices=["csv"])], "c --via choices: xlsx is gone"),
        ([RUN, COUNT, via(default="xlsx")], "c --via default: was 'csv', is 'xlsx'"),
        ([COUNT, RUN, via()], "c argument 1 takes: was 'text', is 'integer'"),
        ([RUN, COUNT, via(), click.Option(["--url"], required=True)], "c --url: is new, and required"),
    ],
)
def test_a_commands_parameters(today, first_break):
    described = [describe_commands(click.Command("c", params=each), "c") for each in ([RUN, COUNT, via()], today)]
    assert next(iter(interface_breaks(*described)), None) == first_break


def test_json_keys_are_followed_into_lists_and_past_names_from_the_data():
    printed = {"batches": [{"day": 1}], "systems": {"ours": {"length": 4}}}
    assert key_paths(printed) == {"batches", "batches[].day", "systems", "systems.*", "systems.*.length"}


@pytest.mark.parametrize(
    ("today", "changes"),
    [
        ({"kappa": 0.5 + 1e-12, "pairs": [{"items": 2, "new": 1}], "new": 1}, []),
        ({"kappa": 0.501, "pairs": [{"items": 2}]}, ["/kappa: was 0.5, is 0.501"]),
        ({"kappa": 0.5, "pairs": [{}]}, ["/pairs/0/items: is gone"]),
        ({"kappa": 0.5, "pairs": []}, ["/pairs: was [{'items': 2}], is []"]),
    ],
)
def test_results_may_gain_keys_but_not_change(today, changes):
    assert changed_results({"kappa": 0.5, "pairs": [{"items": 2}]}, today) == changes


def test_a_snapshot_is_never_written_over(tmp_path):
    write_once(tmp_path / "snapshot.json", {})
    with pytest.raises(FileExistsError):
        write_once(tmp_path / "snapshot.json", {})
