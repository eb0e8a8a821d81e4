"""What an export can add for publication: a licence, a citation and the raw votes."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd

from annotation.agreement.vote_table import VOTE_LABELS
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from sqg_data.errors import SqgError
from sqg_data.io.files import open_text
from sqg_data.terminal import printable

MAX_LICENCE = 200  # characters
MAX_CITATION = 10_000

_FILE_NAME = re.compile(r"(?!\w+://).*\.(?:bib|txt|md|cff)", re.IGNORECASE)


def credit_lines(licence: str | None, citation: str | None) -> dict[str, str]:
    """The manifest's fields for those that are given. `citation` is a text, or the name of a file."""
    fields = {}
    if licence is not None:
        if not 0 < len(licence.strip()) <= MAX_LICENCE or not licence.isprintable():
            raise SqgError(f"--licence needs a name of 1 to {MAX_LICENCE} characters, such as CC-BY-4.0.")
        fields["licence"] = licence.strip()
    if citation is not None:
        if os.path.isfile(citation) or _FILE_NAME.fullmatch(citation):  # noqa: PTH113  (it allows for overlong names)
            with open_text(Path(citation)) as file:
                citation = file.read(MAX_CITATION + 1)
        if not citation.strip() or len(citation) > MAX_CITATION:
            raise SqgError(f"--citation needs 1 to {MAX_CITATION:,} characters. Give one reference, or its file.")
        fields["citation"] = printable("\n".join(citation.strip().splitlines()))
    return fields


def raw_votes(project: Project, state: State) -> pd.DataFrame:
    """A row for each vote as it was last cast, whatever the rulings and fixes. A rejected one precedes its redo."""
    work = state.work[state.work["stage"] == Stage.VOTE].drop_duplicates("task", keep="last")
    work = work[work["failed"] | work["current"]].sort_values(["turn", "answer"])
    if work.empty:
        raise SqgError(
            f"{project.path} holds no votes. Leave out --votes, or export the project in which people voted."
        )
    query = "SELECT turn, id, turn_id FROM turns JOIN passages USING (passage)"
    turns = project.frame(query, text_columns=["id"]).iloc[work["turn"].to_numpy()]
    versions = project.frame("SELECT answer, guidelines FROM answers").set_index("answer")["guidelines"]
    columns = {
        "item": turns["id"] + ":" + turns["turn_id"].astype(str).astype(object),
        "passage_id": turns["id"],
        "turn_id": turns["turn_id"],
        "annotator": work["person"].map(state.names),
        "label": work["keep"].map(VOTE_LABELS),
        "standing": np.select([work["failed"], work["valid"]], ["rejected", "valid"], "waiting"),
        "guidelines": work["answer"].map(versions),
    }
    return pd.DataFrame({name: np.asarray(column) for name, column in columns.items()})
