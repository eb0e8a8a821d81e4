"""The record behind each file in `schemas/`. `make schemas` runs this module to write them again."""

import json
from pathlib import Path

from pydantic import TypeAdapter

from annotation.channels.label_studio.results import ServerTask
from annotation.project.state.records import Settings
from annotation.ratings.store import StudySettings
from sqg_data.dataset.manifest import Manifest
from sqg_data.exports import CoqaExport, SquadExport
from sqg_data.predictions import Prediction
from sqg_data.records import Decision, Passage
from sqg_data.sources.coqa.layout import HubConversation, OfficialFile
from sqg_data.sources.export_lines import PassageLine
from sqg_data.sources.marco import MarcoQuery
from sqg_data.sources.quac import QuacFile
from sqg_data.sources.squad.layout import HubQuestion, SquadFile
from sqg_models.asking.records import Asked
from sqg_models.documents.records import AskedPassage
from sqg_models.experiment.plan import Experiment
from sqg_models.exporting.converted import ExportOrigin
from sqg_models.inputs.vocabulary import StoredVocabulary
from sqg_models.models.pretrained.model import StoredBackbone
from sqg_models.runs.run import RunRecord
from sqg_models.runs.state import Validation

FOLDER = Path(__file__).resolve().parents[1] / "schemas"

RECORDS = {
    "prediction": Prediction,
    "asked": Asked,
    "asked-passage": AskedPassage,
    "source-coqa-official": OfficialFile,
    "source-coqa-hub-row": HubConversation,
    "source-squad-official": SquadFile,
    "source-squad-hub-row": HubQuestion,
    "source-quac": QuacFile,
    "source-marco-query": MarcoQuery,
    "export-line": PassageLine,
    "export-coqa": CoqaExport,
    "export-squad": SquadExport,
    "dataset-passage": Passage,
    "dataset-decision": Decision,
    "dataset-manifest": Manifest,
    "experiment": Experiment,
    "project-settings": Settings,
    "ratings-settings": StudySettings,
    "label-studio-export": list[ServerTask],
    "run": RunRecord,
    "run-backbone": StoredBackbone,
    "run-export-origin": ExportOrigin,
    "run-scores": Validation,
    "run-vocabulary": StoredVocabulary,
}


def schema_files():
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": json.dumps(dialect | TypeAdapter(record).json_schema(), indent=2) + "\n"
        for name, record in RECORDS.items()
    }


if __name__ == "__main__":
    for file_name, content in schema_files().items():
        (FOLDER / file_name).write_text(content, encoding="utf-8")
