"""`from_pretrained` and `-t hf:`, against a local server. With "a b", "a" is 64 and "ab" 256."""

import os
import pickle
import shutil
import subprocess
import sys

import pytest

import isotok
from helpers.hub import hub_file
from helpers.mock_hub import COMMIT, TOKEN, HubHandler
from helpers.paths import ROOT
from helpers.runtimes import node, serve

huggingface_hub = pytest.importorskip("huggingface_hub")

FILES = {
    "org/model/tokenizer/merges.txt": "a b",
    "org/model/tokenizer/tokenizer_config.json": '{"model_max_length": 9}',
    "org/model/tokenizer/onnx/merges.txt": "never fetched",
    "org/model/tokenizer/additional_chat_templates/rag.jinja": "{{ messages[0].content }}!",
    "org/model/unet/config.json": "never fetched",
    "private/model/merges.txt": "b a",
}


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    with serve(folder, HubHandler) as url:
        yield url


@pytest.fixture
def options(endpoint, monkeypatch, tmp_path):
    template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.file_download.HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", endpoint)
    return {"cache_dir": tmp_path, "token": False}


def test_a_subfolder_gives_only_its_tokenizers_files(options, tmp_path):
    tok = isotok.from_pretrained("org/model", subfolder="tokenizer", **options)
    assert (tok.encode("aba"), tok.max_length) == ([256, 64], 9)
    assert tok.render_chat([{"role": "user", "content": "a"}], template="rag") == "a!"
    fetched = [path for path in tmp_path.glob("*/snapshots/**/*") if path.is_file()]
    assert len(fetched) == 3 and "never fetched" not in [path.read_text() for path in fetched]
    for subfolder in [None, "absent"]:
        with pytest.raises(isotok.VocabularyError, match="found no "):
            isotok.from_pretrained("org/model", subfolder=subfolder, **options)
    with pytest.raises(isotok.InputError, match="subfolder must"):
        isotok.from_pretrained("org/model", subfolder="../..", **options)


def test_a_private_models_token_reaches_no_pickle(options):
    with pytest.raises(huggingface_hub.utils.RepositoryNotFoundError):
        isotok.from_pretrained("private/model", **options)
    tok = isotok.from_pretrained("private/model", **{**options, "token": TOKEN})
    assert tok.encode("aba") == [64, 256]
    assert TOKEN.encode() not in pickle.dumps(tok)


def test_python_and_node_read_each_others_cache(options, endpoint, tmp_path):
    script = """
        const { fromPretrained } = await import("./js/src/index.js");
        const [endpoint, cacheDir, offline] = process.argv.slice(1);
        const options = { endpoint, cacheDir, token: false, localFilesOnly: Boolean(offline) };
        const tok = await fromPretrained("org/model", { ...options, subfolder: "tokenizer" });
        console.log(tok.maxLength);
    """
    node(ROOT / "js/prepack.js")
    isotok.from_pretrained("org/model", subfolder="tokenizer", **options)
    assert node("--input-type=module", "-e", script, endpoint, tmp_path, "offline") == "9\n"
    assert node("--input-type=module", "-e", script, endpoint, tmp_path / "node") == "9\n"
    for cache in [tmp_path, tmp_path / "node"]:
        offline = {"cache_dir": cache, "local_files_only": True, "subfolder": "tokenizer"}
        assert isotok.from_pretrained("org/model", **offline).max_length == 9


@pytest.mark.download
@pytest.mark.parametrize(
    ("repo", "cached", "lacking"),
    [
        ("facebook/bart-large-cnn", ["merges.txt"], "vocab.json"),
        ("facebook/bart-large-cnn", ["merges.txt", "vocab.json"], "config.json"),
        (
            "facebook/bart-large-cnn",
            ["merges.txt", "vocab.json", "config.json", "tokenizer.json"],
            "added_tokens.json",
        ),
        ("google-t5/t5-small", ["spiece.model"], "tokenizer_config.json"),
        ("google-bert/bert-base-cased", ["tokenizer.json", "config.json"], "tokenizer_config.json"),
    ],
)
def test_a_partial_cache_names_what_is_missing(repo, cached, lacking, tmp_path):
    snapshot = tmp_path / f"models--{repo.replace('/', '--')}/snapshots/{COMMIT}"
    snapshot.mkdir(parents=True)
    for name in cached:
        shutil.copy(hub_file(repo, name), snapshot / name)
    offline = {"revision": COMMIT, "cache_dir": tmp_path, "local_files_only": True}
    with pytest.raises(isotok.VocabularyError, match=f"cache lacks (.* )?{lacking}.* of {repo}"):
        isotok.from_pretrained(repo, **offline)


@pytest.mark.parametrize(
    ("source", "status", "says"),
    [
        ("hf:org/model/tokenizer@main", 0, "256 64\n"),
        ("hf:org/absent", 1, "isotok: cannot read hf:org/absent: "),
        ("org/model", 1, "for a model on the hub, use hf:org/model\n"),
    ],
)
def test_the_command(source, status, says, endpoint, tmp_path):
    hub = {"HF_ENDPOINT": endpoint, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    command = [sys.executable, "-m", "isotok", "encode", "-t", source, "aba"]
    result = subprocess.run(command, env={**os.environ, **hub}, capture_output=True, text=True)
    printed = result.stdout + result.stderr
    assert (result.returncode, printed.count("\n")) == (status, 1) and says in printed
