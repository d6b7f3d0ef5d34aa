"""Folders that cannot be used, and downloads from a mirror on loopback."""

import hashlib
import json
import shutil
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save_file

from course_lib.pretrained import GPT2Error, _download, _releases, load_gpt2

REVISION = "a" * 40


@pytest.mark.parametrize("name", _releases.FILES)
@pytest.mark.parametrize("kept", [0, 0.01, 0.9, None])
def test_a_missing_or_shortened_file_is_named(folder, name, kept):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if kept is not None:
        (folder / name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(GPT2Error, match=f"has no {name}" if kept is None else f"{name} is damaged"):
        load_gpt2(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "bert"}, "not GPT-2.*'bert'"),
        ({"activation_function": "relu"}, "not plain GPT-2"),
        ({"n_layer": 3}, "no array called h.2.ln_1.weight"),
        ({"n_embd": 32}, r"shape \(256, 16\)"),
        ({"n_head": 3}, "impossible"),
        ({"n_head": None}, "n_head as None"),
        ({"vocab_size": 100}, "more tokens"),
    ],
)
def test_a_folder_of_another_model_is_refused(folder, change, message):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(GPT2Error, match=message):
        load_gpt2(str(folder))


def test_half_precision_and_bare_names_are_read_and_nan_is_not(folder, tiny):
    weights = {name: array.astype(np.float16, order="C") for name, array in tiny.weights.items()}
    save_file(weights, folder / "model.safetensors")
    np.testing.assert_allclose(load_gpt2(folder).logits([1, 2]), tiny.logits([1, 2]), atol=0.05)
    weights["ln_f.bias"][3] = np.nan
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(GPT2Error, match="ln_f.bias holds NaN"):
        load_gpt2(folder)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(GPT2Error, match="no folder called gpt5.*openai-community/gpt2"):
        load_gpt2("gpt5")


@pytest.fixture
def point_at(monkeypatch, tmp_path, folder):
    """An empty cache, and the tiny model in the place of the published one."""
    digest = hashlib.sha256((folder / "model.safetensors").read_bytes()).hexdigest()
    release = _releases.Release(REVISION, 353, digest)
    monkeypatch.setitem(_releases.RELEASES, _releases.DEFAULT, release)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_000_000)
    return lambda port: monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{port}/")


@pytest.fixture
def mirror(point_at, folder):
    """Serves the tiny model, and lists the requests that it gets."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.command, self.path))
            content = (folder / self.path.rpartition("/")[2]).read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("X-Repo-Commit", REVISION)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        point_at(server.server_port)
        yield requests
        server.shutdown()


def test_one_download_is_announced_and_then_the_network_is_left_alone(mirror, tiny, capsys):
    assert load_gpt2().generate([1], 3) == tiny.generate([1], 3)
    said = capsys.readouterr().out
    assert said.startswith("Downloading distilbert/distilgpt2 (353 MB)") and "100%|" in said
    assert [path for method, path in mirror if method == "GET"] == [
        f"/distilbert/distilgpt2/resolve/{REVISION}/{name}" for name in _releases.FILES
    ]
    mirror.clear()
    load_gpt2()
    assert mirror == [] and capsys.readouterr() == ("", "")


def test_one_changed_bit_is_noticed_and_the_remedy_works(mirror):
    weights = _download.fetch() / "model.safetensors"
    content = bytearray(weights.read_bytes())
    content[-4] ^= 1
    weights.chmod(0o600)
    weights.write_bytes(content)
    with pytest.raises(GPT2Error, match="damaged") as caught:
        load_gpt2()
    assert f"Delete the folder {weights.parents[2]}," in str(caught.value)
    shutil.rmtree(weights.parents[2])
    load_gpt2()


@pytest.mark.parametrize("silent", [False, True], ids=["refused", "no answer"])
def test_with_no_network_it_gives_up_soon(point_at, monkeypatch, capsys, silent):
    monkeypatch.setattr(_download, "PATIENCE", 0.2)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if silent:
            port.listen()
        point_at(port.getsockname()[1])
        started = time.monotonic()
        with pytest.raises(GPT2Error, match=r"(?s)353 MB.*127\.0\.0\.1.*HF_ENDPOINT"):
            load_gpt2()
    assert time.monotonic() - started < 5 and capsys.readouterr().out == ""
