"""How the tests get files from outside the repository. The registry here is a dictionary."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import hub
from helpers.made_files import RECIPES
from helpers.outside import FILES, SOURCES, OutsideFiles, sha256
from helpers.registries import CLIENTS

PACKAGE = {"a.txt": b"one", "config.json": json.dumps({"templates": ["two"]}).encode()}
TABLE = [
    {
        "kind": "npm",
        "package": "made-up",
        "version": "1.0.0",
        "files": {
            "model/a.txt": {"path": "a.txt", "sha256": sha256(b"one")},
            "b.jinja": {"path": "config.json", "keys": ["templates", 0], "sha256": sha256(b"two")},
        },
    },
    {"kind": "debian", "about": "a-package", "files": {"c.txt": {"sha256": sha256(b"three")}}},
]


@pytest.fixture
def downloads(monkeypatch):
    """The name of the package, for each download so far."""
    asked = []
    monkeypatch.setitem(CLIENTS, "npm", lambda it, *_: asked.append(it["package"]) or PACKAGE)
    return asked


@pytest.fixture
def new_run(tmp_path):
    """What another process of the tests would start with."""

    def new_run(may_download=True):
        files = OutsideFiles(TABLE, tmp_path / "shared", tmp_path / "cache")
        files.may_download = may_download
        return files

    return new_run


def test_a_package_is_downloaded_once_for_all_its_files(new_run, downloads):
    assert (new_run().path("model") / "a.txt").read_bytes() == b"one"
    assert new_run(may_download=False).path("b.jinja").read_bytes() == b"two"
    assert downloads == ["made-up"]


def test_nothing_is_downloaded_without_all(new_run, downloads, pytestconfig):
    assert FILES.may_download == pytestconfig.getoption("--all")
    with pytest.raises(pytest.skip.Exception, match=r"--all downloads \(npm: made-up 1\.0\.0\)"):
        new_run(may_download=False).path("model")
    assert downloads == []


def test_the_folder_beside_the_checkout_comes_first(new_run, downloads, tmp_path):
    (tmp_path / "shared/model").mkdir(parents=True)
    assert new_run().path("model") == tmp_path / "shared/model"
    assert downloads == []


def test_a_damaged_file_in_the_cache_is_replaced(new_run, downloads):
    new_run().path("b.jinja").write_bytes(b"tw")
    assert new_run().path("b.jinja").read_bytes() == b"two"
    assert len(downloads) == 2


def test_a_wrong_checksum_fails_and_is_not_kept(new_run, monkeypatch, tmp_path):
    monkeypatch.setitem(CLIENTS, "npm", lambda *_: {**PACKAGE, "a.txt": b"other"})
    with pytest.raises(pytest.fail.Exception, match=r"model/a\.txt .* not have the checksum"):
        new_run().path("model")
    assert not list(tmp_path.rglob("a.txt"))


def test_a_registry_that_fails_is_asked_once(new_run, monkeypatch):
    errors, files = [OSError("no network")], new_run()

    def refuse(*_):
        # A second call would be an IndexError.
        raise errors.pop()

    monkeypatch.setitem(CLIENTS, "npm", refuse)
    for name in ["model", "b.jinja"]:
        with pytest.raises(pytest.skip.Exception, match=r"cannot download .*: no network"):
            files.path(name)


def test_two_workers_share_one_download(new_run, monkeypatch):
    calls, second_call = [], threading.Event()

    def download_slowly(*_):
        calls.append(None)
        if len(calls) > 1:
            second_call.set()
        second_call.wait(0.3)
        return PACKAGE

    monkeypatch.setitem(CLIENTS, "npm", download_slowly)
    with ThreadPoolExecutor(2) as workers:
        contents = workers.map(lambda _: new_run().path("b.jinja").read_bytes(), range(2))
        assert list(contents) == [b"two", b"two"]
    assert len(calls) == 1


def test_a_file_that_no_registry_has_skips_with_its_source(new_run):
    with pytest.raises(pytest.skip.Exception, match=r"shared/c\.txt.*\(debian: a-package\)"):
        new_run().path("c.txt")


def test_a_file_must_be_listed_even_if_it_is_there(new_run, tmp_path):
    (tmp_path / "shared/unlisted").mkdir(parents=True)
    with pytest.raises(AssertionError, match=r"list unlisted in outside\.json"):
        new_run().path("unlisted")


def test_the_table_pins_each_download():
    assert sum(len(source["files"]) for source in SOURCES) == len(FILES.source_of)
    # A branch or a range of versions could change under the checksums.
    pins = {"hub": ("revision", "[0-9a-f]{40}"), "npm": ("version", r"[\d.]+")}
    pins["pypi"] = ("sha256", "[0-9a-f]{64}")
    for name, source in FILES.source_of.items():
        assert (source["kind"] == "made") == (name in RECIPES), name
        if source["kind"] in CLIENTS:
            key, pattern = pins[source["kind"]]
            assert re.fullmatch(pattern, source[key]) and "path" in source["files"][name], name


@pytest.mark.parametrize("name", RECIPES)
def test_a_made_file_equals_the_published_one(name):
    assert sha256(RECIPES[name]()) == FILES.source_of[name]["files"][name]["sha256"]


@pytest.mark.slow
def test_the_checksums_are_those_of_the_folder_beside_the_checkout():
    if not FILES.beside.exists():
        pytest.skip("needs ../shared, to compare outside.json with it")
    listed, found = {}, {}
    for name, source in FILES.source_of.items():
        if not name.startswith("stand-ins/"):
            listed[name] = source["files"][name]["sha256"]
    for name in listed:
        folder = name.rpartition("/")[0]
        # A test that loads a model's folder sees all its files, so none may be left unlisted.
        is_model = (FILES.beside / f"{folder}.tar.xz").exists()
        paths = FILES.find_beside(folder).iterdir() if is_model else [FILES.find_beside(name)]
        for path in filter(None, paths):
            if f"{folder}/{path.name}" not in found:
                found[f"{folder}/{path.name}"] = sha256(path.read_bytes())
    # The largest GGUF files come only from their registry.
    absent = {name for name in listed.keys() - found if name.endswith(".gguf")}
    assert found == {name: it for name, it in listed.items() if name not in absent}


def test_hub_file_fails_in_a_test_without_the_mark(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", None)
    with pytest.raises(pytest.fail.Exception, match=r"a\.json of org/model; give it the mark"):
        hub.hub_file("org/model", "a.json")


def test_any_other_way_to_the_hub_fails_too():
    look_up = hub.guarded(lambda host, port: f"{host}:{port}")
    assert look_up("localhost", 80) == "localhost:80"
    with pytest.raises(pytest.fail.Exception, match="give it the mark download"):
        look_up("huggingface.co", 443)
    with hub.allowing(True):
        assert look_up("huggingface.co", 443) == "huggingface.co:443"
