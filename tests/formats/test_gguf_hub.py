"""One GGUF file of a model on the hub, in both hosts and with both versions of huggingface_hub."""

import functools
import json
import os
import subprocess
import sys

import pytest

from helpers.gguf_files import bpe_keys, with_weights, write_gguf
from helpers.mock_hub import TOKEN, HubHandler, HubState
from helpers.paths import TRANSFORMERS_5
from helpers.runtimes import in_node, serve

pytest.importorskip("huggingface_hub")

FILE = "Q4/model.gguf"
# It takes several requests.
FILLER = {"general.description": "a" * (3 << 20), "general.tags": ["b" * 1000] * 3000}
IN_PYTHON = """
import isotok, json, sys
try:
    print(isotok.from_pretrained("private/model", **json.loads(sys.argv[1])).encode("ab"))
except Exception as error:
    print(json.dumps(str(error)))
"""


@pytest.fixture
def hub(tmp_path):
    path = tmp_path / "hub/private/model" / FILE
    path.parent.mkdir(parents=True)
    with_weights(write_gguf(path, FILLER | bpe_keys()))
    state = HubState()
    with serve(tmp_path / "hub", functools.partial(HubHandler, state=state)) as state.url:
        yield state


def in_python(hub, *arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": hub.url, "HF_HUB_DISABLE_TELEMETRY": "1", **variables}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True
    ).stdout


@pytest.fixture(params=["Python", pytest.param("hub 2", marks=pytest.mark.slow), "Node"])
def encode(request, hub, tmp_path):
    """The ids of "ab", or the error's message."""
    if request.param == "hub 2" and not TRANSFORMERS_5.exists():
        pytest.skip("needs huggingface_hub 2, which .ci/run installs")
    path = {"PYTHONPATH": str(TRANSFORMERS_5)} if request.param == "hub 2" else {}

    def run(file=FILE, is_offline=False):
        options, cache = {"file": file, "token": TOKEN}, str(tmp_path / "cache")
        if request.param != "Node":
            options |= {"cache_dir": cache, "local_files_only": is_offline}
            return json.loads(in_python(hub, "-c", IN_PYTHON, json.dumps(options), **path))
        options |= {"cacheDir": cache, "localFilesOnly": is_offline, "endpoint": hub.url}
        loading = f'fromPretrained("private/model", {json.dumps(options)})'
        return in_node(f'return {loading}.then((it) => [...it.encode("ab")], (it) => it.message)')

    return run


@pytest.mark.slow
@pytest.mark.parametrize(("obeys_ranges", "most"), [(True, 8 << 20), (False, 40 << 20)])
def test_only_the_start_is_fetched_and_then_kept(hub, encode, obeys_ranges, most, tmp_path):
    hub.obeys_ranges = obeys_ranges
    assert encode() == [257]
    sent = hub.sent
    assert 6_000_000 < sent < most
    assert encode() == encode(is_offline=True) == [257]
    assert hub.sent == sent
    # There, other programs would take the start for the whole file.
    assert not list((tmp_path / "cache").glob("*/snapshots/**/*.gguf"))


def test_the_token_stays_with_the_hub(hub, encode, tmp_path):
    other = HubState()
    (tmp_path / "files/public").mkdir(parents=True)
    (tmp_path / "files/public/model").symlink_to(tmp_path / "hub/private/model")

    class Files(HubHandler):
        def do_GET(self):
            self.path = self.path.replace("private", "public")
            super().do_GET()

    with serve(tmp_path / "files", functools.partial(Files, state=other)) as hub.files_at:
        assert encode() == [257]
    assert {token for _, token in other.requests} == {None}


@pytest.mark.slow
def test_wrong_names(encode):
    assert "404" in encode("Q5.gguf")
    assert "inside the model's folder" in encode("../other.gguf")
    assert "once while online" in encode(is_offline=True)


def test_the_command(hub, tmp_path):
    arguments = ["-m", "isotok", "encode", "-t", f"hf:private/model/{FILE}", "ab"]
    assert in_python(hub, *arguments, HF_HOME=str(tmp_path), HF_TOKEN=TOKEN) == "257\n"
