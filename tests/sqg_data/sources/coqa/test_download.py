import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sqg_data.errors import SqgError
from sqg_data.sources.coqa import download
from sqg_data.sources.coqa.download import DEV_FILE, TRAIN_FILE, official_coqa

GENUINE = {TRAIN_FILE: b'{"data": ["train"]}', DEV_FILE: b'{"data": ["dev"]}'}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.files.get(self.path.rpartition("/")[2])
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + self.server.bytes_withheld))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """A loopback server that stands in for the official host, so that no test here can reach the real one."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.bytes_withheld = dict(GENUINE), 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(download, "OFFICIAL_URL", f"{server.url}/official/")
        monkeypatch.setattr(download, "SHA256", {name: hashlib.sha256(GENUINE[name]).hexdigest() for name in GENUINE})
        monkeypatch.delenv("SQG_COQA_URL", raising=False)
        monkeypatch.setenv("SQG_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def cached_files(tmp_path):
    return [path for path in tmp_path.rglob("*") if path.is_file()]


def test_files_are_downloaded_once_with_progress_on_stderr(server, capsys, tmp_path):
    paths = official_coqa()
    assert [path.read_bytes() for path in paths] == list(GENUINE.values())
    assert set(cached_files(tmp_path)) == set(paths)
    output = capsys.readouterr()
    assert (output.out, output.err.count("Downloading")) == ("", 2)
    server.files.clear()
    assert official_coqa() == paths


def test_a_damaged_cached_file_is_fetched_again():
    official_coqa()[0].write_bytes(b"damaged")
    assert official_coqa()[0].read_bytes() == GENUINE[TRAIN_FILE]


def test_other_bytes_at_the_official_address_are_refused(server, tmp_path):
    server.files[TRAIN_FILE] = b'{"data": []}'
    with pytest.raises(SqgError, match="did not have the official SHA-256 checksum"):
        official_coqa()
    assert not cached_files(tmp_path)


def test_other_bytes_from_a_mirror_pass_with_a_warning_and_are_kept_apart(server, monkeypatch, capsys):
    official_train, _ = official_coqa()
    server.files[TRAIN_FILE] = b'{"data": []}'
    monkeypatch.setenv("SQG_COQA_URL", f"{server.url}/mirror")
    for _ in ("downloaded", "cached"):
        assert official_coqa()[0].read_bytes() == b'{"data": []}'
        (warning,) = [line for line in capsys.readouterr().err.splitlines() if line.startswith("Warning")]
        assert f"/mirror/{TRAIN_FILE} differs from the official file" in warning
    assert official_train.read_bytes() == GENUINE[TRAIN_FILE]


def test_an_error_page_from_a_mirror_is_not_cached(server, monkeypatch, tmp_path):
    server.files[TRAIN_FILE] = b"<html>Log in</html>"
    monkeypatch.setenv("SQG_COQA_URL", f"{server.url}/mirror")
    with pytest.raises(SqgError, match="is not JSON"):
        official_coqa()
    assert not cached_files(tmp_path)


def test_a_broken_transfer_is_not_cached(server, monkeypatch, tmp_path):
    server.bytes_withheld = 100
    monkeypatch.setenv("SQG_COQA_URL", f"{server.url}/mirror")
    with pytest.raises(SqgError, match="connection failed"):
        official_coqa()
    assert not cached_files(tmp_path)


def test_offline_names_the_alternatives(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(SqgError, match=r"offline.*TRAIN_FILE --test DEV_FILE.*--demo"):
        official_coqa()


def test_a_refusal_gives_the_status(server):
    del server.files[DEV_FILE]
    with pytest.raises(SqgError, match=f"{DEV_FILE} could not be downloaded: the server said 404"):
        official_coqa()


def test_a_mirror_must_be_a_web_address(monkeypatch, tmp_path):
    monkeypatch.setenv("SQG_COQA_URL", str(tmp_path))
    with pytest.raises(SqgError, match="Give an http:// or https:// address"):
        official_coqa()
