"""METEOR 1.5 (Denkowski and Lavie 2014), through the Java program that pycocoevalcap ships.

Java aligns the words and prints counts. Pooling them here lets one slow start serve any number of systems.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sqg_data.errors import SqgError, missing_extra
from sqg_models.metrics.references import References, paired

VERSION = "1.5"

# The program's parameters for English. The matchers are exact, stem, synonym and paraphrase.
_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_MATCHER_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])

# The columns that it prints. A pair of columns is the hypothesis's count, then the reference's.
_WORDS = slice(0, 2)
_FUNCTION_WORDS = slice(2, 4)
_MATCHES = slice(4, 20)  # for each matcher, a pair for content words and a pair for function words
_CHUNKS = 20
_MATCHED_WORDS = slice(21, 23)
_COLUMNS = 23

# The user's locale must change neither how the text is read nor how numbers are written.
_JAVA_OPTIONS = ("-Xmx1G", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US")
_SECONDS_TO_START = 300.0
_SECONDS_PER_PAIR = 0.05


class MeteorUnavailableError(SqgError):
    """METEOR cannot be computed here. No other metric stands in for it: NLTK's, for one, scores far higher."""


def meteor_counts(hypotheses: Sequence[str], references: References) -> NDArray[np.float64]:
    """A row of counts for each tokenised line, against its best reference. Starting Java takes several seconds."""
    pairs, starts = paired(hypotheses, references)
    row_of = {pair: row for row, pair in enumerate(dict.fromkeys(pairs))}
    counts = _parse(_run_jar(list(row_of)), len(row_of))
    # A question that is matched whole, in one chunk, pays no penalty for fragmentation.
    whole = (counts[:, _MATCHED_WORDS] == counts[:, _WORDS]).all(axis=1) & (counts[:, _CHUNKS] == 1)
    counts[whole, _CHUNKS] = 0
    counts = counts[[row_of[pair] for pair in pairs]]
    scores = meteor(counts).tolist()
    return counts[[max(range(*ends), key=scores.__getitem__) for ends in pairwise([*starts, len(pairs)])]]


def meteor(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """METEOR on 0-100, shaped (...), from summed rows of `meteor_counts`, shaped (..., 23)."""
    function_words = totals[..., _FUNCTION_WORDS]
    length = _DELTA * (totals[..., _WORDS] - function_words) + (1 - _DELTA) * function_words
    match_weights = np.outer(_MATCHER_WEIGHTS, [_DELTA, 1 - _DELTA]).ravel()
    matches = match_weights @ totals[..., _MATCHES].reshape(*totals.shape[:-1], -1, 2)
    precision, recall = np.moveaxis(_ratio(matches, length), -1, 0)
    f_mean = _ratio(precision * recall, _ALPHA * precision + (1 - _ALPHA) * recall)
    fragmentation = _ratio(totals[..., _CHUNKS], totals[..., _MATCHED_WORDS].mean(axis=-1))
    return 100 * f_mean * (1 - _GAMMA * fragmentation**_BETA)


def _ratio(part: NDArray[np.float64], whole: NDArray[np.float64]) -> NDArray[np.float64]:
    return part / np.where(whole > 0, whole, np.inf)


def _run_jar(pairs: Sequence[tuple[str, str]]) -> str:
    jar, java = _find_jar(), _find_java()
    # Left to find this table itself, the program fails if its own path has a space in it.
    paraphrases = jar.parent / "data" / "paraphrase-en.gz"
    files = ("hypotheses.txt", "references.txt")
    command = [java, *_JAVA_OPTIONS, "-jar", str(jar), *files, "-l", "en", "-norm", "-ssOut", "-a", str(paraphrases)]
    seconds = _SECONDS_TO_START + _SECONDS_PER_PAIR * len(pairs)
    with tempfile.TemporaryDirectory(prefix="sqg-meteor-") as folder:
        for side, name in enumerate(files):
            text = "".join(_single_line(pair[side]) for pair in pairs)
            Path(folder, name).write_text(text, encoding="utf-8", errors="replace")
        try:
            process = subprocess.run(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=seconds,
            )
        except subprocess.TimeoutExpired as error:
            raise _failure(f"no answer in {seconds:.0f} s") from error
        except OSError as error:
            raise _failure(str(error)) from error
    if process.returncode != 0:
        # Java reports some failures, such as too little memory, on standard output.
        message = " ".join((process.stderr.strip() or process.stdout).split())[:300]
        raise _failure(f"exit status {process.returncode}: {message}")
    return process.stdout


def _single_line(text: str) -> str:
    """A line break would put the two files out of step, and `|||` is the program's own separator."""
    return " ".join(text.replace("|||", " ").split()) + "\n"


def _parse(output: str, pairs: int) -> NDArray[np.float64]:
    # Java may print warnings of its own among the rows.
    rows = [fields for line in output.splitlines() if line[:1].isdigit() and len(fields := line.split()) == _COLUMNS]
    if len(rows) != pairs:
        raise _failure(f"{len(rows):,} results for {pairs:,} questions")
    return np.array(rows, dtype=np.float64).reshape(pairs, _COLUMNS)


def _find_jar() -> Path:
    package = find_spec("pycocoevalcap")
    for folder in (package and package.submodule_search_locations) or ():
        if (jar := Path(folder, "meteor", f"meteor-{VERSION}.jar")).is_file():
            return jar.resolve()
    raise MeteorUnavailableError(str(missing_extra("METEOR", "meteor")))


def _find_java() -> str:
    if java := shutil.which("java"):
        return str(Path(java).absolute())
    raise MeteorUnavailableError("METEOR needs Java. Install a Java runtime, so that `java` is on the PATH.")


def _failure(cause: str) -> MeteorUnavailableError:
    return MeteorUnavailableError(f"METEOR failed ({cause}). Check that `java -version` works and that 1 GB is free.")
