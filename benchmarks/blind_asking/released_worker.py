"""Runs under the released version, with a run's folder as its argument. A text in, its turns out, as lines of JSON."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from sqg_data import SqgError
from sqg_models import Asker
from sqg_models.models import model_class


def main(run: Path) -> None:
    record = json.loads((run / "run.json").read_text(encoding="utf-8"))
    known = model_class(record["model"]).settings_type.model_fields
    record["settings"] = {key: value for key, value in record["settings"].items() if key in known}
    (run / "run.json").write_text(json.dumps(record), encoding="utf-8")
    asker = Asker(run)
    for line in sys.stdin:
        try:
            turns = asker.ask(json.loads(line)).turns
        except SqgError:  # it found nothing to ask about
            turns = ()
        print(json.dumps(list(map(asdict, turns))), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
