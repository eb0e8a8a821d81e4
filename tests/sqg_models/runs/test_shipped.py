"""The models that come with the package."""

import pytest

from recipes.builtin.train import RECIPES, SHARED_SETTINGS
from sqg_models.runs.builtins import BUILTINS, SHIPPED
from sqg_models.runs.run import Run
from sqg_models.settings.training import BUDGET_SETTINGS


def test_each_has_a_card_and_together_they_stay_under_25_mb():
    assert [folder.name for folder in SHIPPED.iterdir() if not (folder / "README.md").is_file()] == []
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*") if file.is_file()) < 25_000_000


@pytest.mark.parametrize("name", BUILTINS)
def test_a_builtin_has_the_settings_of_its_recipe(name):
    recipe = {key: value for key, value in (SHARED_SETTINGS | RECIPES[name][1]).items() if key not in BUDGET_SETTINGS}
    assert Run(name).settings.model_dump(include=set(recipe)) == recipe
