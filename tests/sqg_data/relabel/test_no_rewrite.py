import json

import pandas as pd
import pytest

from cli import sqg_data
from tests.helpers import run

TABLE = "story,question,answer\nAnn left to fish.,Did she leave?,yes\nAnn left to fish.,Why?,to fish\n"


@pytest.mark.parametrize(("flags", "question"), [([], "Why did she leave?"), (["--no-rewrite"], "Why?")])
def test_the_flag_is_set_either_way_and_the_manifest_says_which(tmp_path, flags, question):
    source, dataset = tmp_path / "turns.csv", tmp_path / "dataset"
    source.write_text(TABLE)
    run(sqg_data, "build-from-coqa", "--test", source, "-o", dataset, *flags)
    [[turn]] = pd.read_parquet(dataset / "test.parquet")["turns"]
    assert turn["question"] == question
    assert pd.read_parquet(dataset / "decisions.parquet")["needs_rewrite"].tolist() == [False, True]
    assert json.loads((dataset / "manifest.json").read_text())["settings"]["rewrite"] == (not flags)
