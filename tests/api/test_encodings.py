"""OpenAI's encodings ship with the package. The reference reads OpenAI's own files."""

import base64
import hashlib
import socket

import pytest

import isotok
from helpers.conformance import hard_cases
from helpers.marks import marked
from helpers.openai_files import ranks_file
from helpers.processes import output
from helpers.texts import within_promise, without_surrogates
from isotok._corpus.shards.fingerprint import fingerprint
from isotok._files.shipped import ENCODINGS

FILES = {"p50k_edit": "p50k_base", "o200k_harmony": "o200k_base"}


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)


@pytest.mark.parametrize("name", marked("slow", ENCODINGS))
def test_it_has_the_ids_of_openais_file(name, monkeypatch):
    tiktoken, public = map(pytest.importorskip, ["tiktoken", "tiktoken_ext.openai_public"])
    file = ranks_file(FILES.get(name, name)).read_bytes()

    def ranks(_url, expected_hash):
        assert hashlib.sha256(file).hexdigest() == expected_hash == ENCODINGS[name]
        return {base64.b64decode(it): int(id_) for it, id_ in map(bytes.split, file.splitlines())}

    monkeypatch.setattr(public, "load_tiktoken_bpe", ranks)
    theirs, ours = tiktoken.Encoding(**getattr(public, name)()), isotok.load(name)
    assert ours.vocab_size == theirs.n_vocab
    assert set(ours.special_tokens.values()) == set(theirs._special_tokens.values())
    spelled = ours.vocab_bytes()
    assert all(spelled[id_] == token for token, id_ in theirs._mergeable_ranks.items())
    texts = [without_surrogates(row["text"]) for row in hard_cases()]
    texts += [token.decode(errors="ignore") for token in theirs._mergeable_ranks]
    texts = [*filter(within_promise, texts), *(" " * n + "x" for n in range(60))]
    assert ours.encode_batch(texts).tolist() == list(map(theirs.encode_ordinary, texts))
    markers = "".join(ours.special_tokens)
    assert ours.encode(markers, parse_special=True) == theirs.encode(markers, allowed_special="all")
    # A corpus that was begun with OpenAI's file goes on with the shipped one.
    assert fingerprint(ours) == fingerprint(isotok.load({f"{name}.tiktoken": file}))


@pytest.mark.parametrize(
    "model", ["gpt-4o", "gpt-4-0613", "ft:gpt-4o:org", "gpt-oss-20b", "ada", "gpt-2"]
)
def test_from_pretrained_knows_tiktokens_models(model):
    name = pytest.importorskip("tiktoken").encoding_name_for_model(model)
    assert repr(isotok.from_pretrained(model, local_files_only=True)) == repr(isotok.load(name))


@pytest.mark.parametrize("option", ["revision", "subfolder"])
def test_the_hubs_options_are_refused(option):
    with pytest.raises(isotok.InputError, match="ships with isotok"):
        isotok.from_pretrained("gpt-4o", **{option: "a"})


def test_a_folder_of_that_name_is_still_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    isotok.load("r50k_base").with_tokens(["Gandalf"]).save("r50k_base")
    assert isotok.load("r50k_base").encode("Gandalf") == [50257]
    assert isotok.from_pretrained("r50k_base").vocab_size == 50257


def test_the_command_takes_the_name():
    assert output("encode", "-t", "cl100k_base", "hello world") == "15339 1917\n"
