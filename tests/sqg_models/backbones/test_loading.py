import socket

import pytest

from sqg_models.backbones.loading import load_backbone, source_of


def test_a_backbone_pinned_to_its_commit_loads_again_without_the_network(monkeypatch):
    load_backbone("google/flan-t5-small")
    source = source_of("google/flan-t5-small", None)
    assert len(source.revision) == 40

    def offline(*_):
        pytest.fail("the network was asked")

    monkeypatch.setattr(socket.socket, "send", offline)
    monkeypatch.setattr("ssl.SSLSocket.send", offline)
    backbone = load_backbone(*source)
    assert backbone.tokenizer.tokenize("Who keeps bees?") == ["▁Who", "▁keeps", "▁be", "e", "s", "?"]
