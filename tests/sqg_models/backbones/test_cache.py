import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sqg_models.backbones import cache
from sqg_models.backbones.cache import CacheError, converted_model
from sqg_models.backbones.loading import load_backbone
from tests.sqg_models.tiny import tiny_backbone


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("SQG_CACHE", str(tmp_path))
    return tmp_path / "converted"


@pytest.fixture
def use(root):
    """Gives what the cached model writes, and counts the conversions in `use.loads`."""
    folder = tiny_backbone()

    def load():
        use.loads += 1
        time.sleep(0.1)  # long enough for a rival to arrive
        return load_backbone(folder)

    def use(identity="weights", **options):
        return converted_model("tiny", identity, load, **options).generate([[5, 6, 7, 1]], max_decoding_length=4)

    use.loads = 0
    return use


def models_in(root):
    return [folder for folder in root.iterdir() if folder.is_dir()]


def test_a_model_is_converted_once_though_asked_for_twice_at_a_time(use):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: use(), range(2))
    assert (first, use.loads) == (second, 1)


def test_other_weights_and_int8_are_converted_apart(use, root):
    use(), use("other weights"), use(int8_samples=[("Nine boats sank.", "How many?")])
    assert use.loads == len(models_in(root)) == 3


def test_a_flipped_bit_is_noticed_and_mended(use, root, capsys):
    written = use()
    (file,) = root.glob("*/*/model.bin")
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    assert (use(), use.loads) == (written, 2)
    assert "damaged" in capsys.readouterr().err


def test_a_conversion_that_is_interrupted_leaves_nothing_to_be_taken_for_a_model(use, root, monkeypatch):
    def interrupted(backbone, folder, **_):
        folder.mkdir()
        (folder / "model.bin").write_text("half")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(cache, "convert", interrupted)
        use()
    assert models_in(root) == []
    assert use()


def test_the_model_used_longest_ago_makes_room(use, root, monkeypatch):
    use("a")
    size = sum(file.stat().st_size for file in root.rglob("*"))
    monkeypatch.setattr(cache, "MAX_BYTES", 2.5 * size)
    for identity in "baca":
        use(identity)
    assert (use.loads, len(models_in(root))) == (3, 2)


def test_a_cache_that_cannot_be_written_is_told_from_a_bad_model(use, root):
    root.write_text("a file in its way")
    with pytest.raises(CacheError, match="SQG_CACHE"):
        use()
