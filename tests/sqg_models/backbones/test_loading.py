import socket

import pytest

from sqg_models.backbones.loading import BackboneOrigin, load_backbone


def test_a_backbone_pinned_to_its_commit_loads_again_without_the_network(monkeypatch):
    origin = BackboneOrigin.of(load_backbone("google/flan-t5-small"), "google/flan-t5-small", None)
    assert len(origin.revision) == 40

    def offline(*_):
        pytest.fail("the network was asked")

    monkeypatch.setattr(socket.socket, "send", offline)
    monkeypatch.setattr("ssl.SSLSocket.send", offline)
    backbone = load_backbone(origin.name, origin.revision)
    assert backbone.tokenizer.tokenize("Who keeps bees?") == ["▁Who", "▁keeps", "▁be", "e", "s", "?"]
