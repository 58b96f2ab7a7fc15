"""`save` into a model's own folder keeps what the configuration said."""

import json

import pytest

import isotok
from helpers.folders import configured
from helpers.runtimes import in_node
from helpers.zoo import zoo

CODE = {"AutoTokenizer": ["tokenization_own.OwnTokenizer", None]}
KEYS = {"auto_map": CODE, "tokenizer_class": "OwnTokenizer", "processor_class": "P", "own": [1]}


def config(folder):
    return json.loads((folder / "tokenizer_config.json").read_bytes())


@pytest.mark.parametrize("file", ["", "tokenizer.json"])
def test_the_keys_and_the_class_stay(file, tmp_path):
    folder = configured("smollm2", tmp_path, **KEYS)
    template = config(folder)["chat_template"]
    ours = isotok.load(folder / file).with_special_tokens(["<new>"])
    ours.save(folder)
    assert config(folder).items() >= {**KEYS, "chat_template": template}.items()
    assert isotok.load(folder).special_tokens == ours.special_tokens


def test_they_stay_through_further_saves_in_both_hosts(tmp_path):
    folder = configured("smollm2", tmp_path, **KEYS)
    ours = isotok.load(folder)
    ours.with_tokens(["Tovik"]).save(folder)
    ours.save(folder)
    isotok.load(folder).save(folder)
    in_node(f"await (await load({str(folder)!r})).save({str(folder)!r})")
    assert config(folder).items() >= KEYS.items()


@pytest.mark.parametrize(
    ("model", "keys"),
    [
        ("roberta-base", {}),
        ("albert-base-v2", {}),
        ("flan-t5-small", {"tokenizer_class": "MT5TokenizerFast"}),
        ("llama2", {"backend": "tokenizers"}),
    ],
)
def test_transformers_finds_the_same_class(model, keys, tmp_path):
    auto = pytest.importorskip("transformers").AutoTokenizer
    folder = configured(model, tmp_path, **keys)
    before = auto.from_pretrained(folder)
    isotok.load(folder).save(folder)
    after = auto.from_pretrained(folder)
    assert type(after) is type(before)
    assert after.encode("Hello you") == before.encode("Hello you")
    assert config(folder).items() >= keys.items()


def test_another_folder_gets_no_reference_to_code(tmp_path):
    isotok.load(configured("smollm2", tmp_path / "own", **KEYS)).save(tmp_path / "other")
    saved = config(tmp_path / "other")
    assert (saved.get("auto_map"), saved["own"]) == (None, [1])


def test_another_models_keys_go(tmp_path):
    folder = configured("smollm2", tmp_path, **KEYS)
    isotok.load(zoo("bert-base-cased")).save(folder)
    assert config(folder).keys().isdisjoint(["auto_map", "own", "chat_template"])
