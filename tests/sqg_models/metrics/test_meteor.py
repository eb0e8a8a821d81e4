import shutil
import tempfile

import pytest

from sqg_models.metrics import meteor as module
from sqg_models.metrics.meteor import MeteorUnavailableError, meteor, meteor_counts

KNOWN = [
    ("who was in the park ?", "who was at the park ?", 90.0),
    ("what did he do ?", "what was he doing there ?", 25.5341),
    ("where ?", "on what ?", 12.6984),
    ("what did she purchase ?", "what did she buy ?", 93.3333),
]
AWKWARD = [
    ("what did\nshe ||| purchase ?", "what ||| did\r\nshe\u2028buy ?", 93.3333),
    ("", "who ?", 0),
    ("who ?", "", 0),
    ("кто ?", "кто ?", 100),
    ("кто", "что", 0),  # equal, were they read as ASCII
    KNOWN[1],
    ("what did she purchase ?", ["on what ?", "what did she buy ?", "who ?"], 93.3333),  # the best reference
]


@pytest.fixture(scope="module")
def counts(meteor_jar, tmp_path_factory):
    """One start of Java, in a decimal-comma ASCII locale, with spaces in the paths of the program and its input."""
    folder = tmp_path_factory.mktemp("with a space")
    shutil.copy(meteor_jar, folder)
    (folder / "data").symlink_to(meteor_jar.parent / "data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_find_jar", lambda: folder / meteor_jar.name)
        patch.setattr(tempfile, "tempdir", str(folder))
        patch.setenv("LC_ALL", "C")
        patch.setenv("JAVA_TOOL_OPTIONS", "-Duser.language=de -Duser.country=DE")
        hypotheses, references, _ = zip(*KNOWN, *AWKWARD, strict=True)
        return meteor_counts(hypotheses, references)


def test_each_question_has_its_known_score(counts):
    assert meteor(counts) == pytest.approx([score for *_, score in KNOWN + AWKWARD], abs=1e-4)


def test_a_corpus_pools_its_counts(counts):
    assert meteor(counts[: len(KNOWN)].sum(axis=0)) == pytest.approx(41.2336, abs=1e-4)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo 'Out of\nmemory' >&2; exit 3", "exit status 3: Out of memory"),
        ("echo 'No room for the heap'; exit 1", "No room for the heap"),
        ("echo 1.0 2.0", "0 results for 1 questions"),
    ],
)
def test_a_failing_java_is_reported(tmp_path, monkeypatch, script, message):
    install_java(tmp_path, monkeypatch, script)
    with pytest.raises(MeteorUnavailableError, match=message):
        meteor_counts(["who ?"], ["why ?"])


def test_a_java_that_hangs_is_stopped(tmp_path, monkeypatch):
    install_java(tmp_path, monkeypatch, f"exec {shutil.which('sleep')} 60")
    monkeypatch.setattr(module, "_SECONDS_TO_START", 0)
    with pytest.raises(MeteorUnavailableError, match="no answer"):
        meteor_counts(["who ?"], ["why ?"])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(module, "find_spec", lambda name: None)
    with pytest.raises(MeteorUnavailableError, match=r"pip install.*\[meteor\]"):
        meteor_counts(["who ?"], ["why ?"])


def install_java(folder, monkeypatch, script):
    (folder / "java").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "java").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr(module, "_find_jar", lambda: folder / "meteor.jar")
