"""Folders and a pickle that release 0.1.0 wrote. Never write these fixtures anew."""

import pickle
import shutil

import pytest

import isotok
from helpers.paths import ROOT
from isotok._corpus.shards.fingerprint import WITHOUT_IDS
from isotok._files.names import ask

FIXTURES = ROOT / "tests/fixtures"
FOLDERS = ["finished-1", "finished-2", "unfinished-1", "unfinished-2"]


def stored(folder):
    """Each file's bytes, and what shows that it was not written again."""
    paths = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path: (path.read_bytes(), path.stat().st_ino) for path in paths}


def run(tok, inputs, out, **options):
    made = isotok.tokenize_corpus(tok, inputs, out, shard_size=1024, workers=1, **options)
    return [document.tolist() for document in made]


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "corpus-of-a-model", tmp_path / "copy"))
    return tmp_path / "copy/model"


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_knows_its_tokenizer_when_more_files_are_read(model, name):
    out, has_start = model.with_name(name), name.endswith("2")
    (out / "shard-000001.bin").unlink()
    kept = out / "shard-000000.bin"
    before = stored(out)[kept]
    expected = [2] * has_start + [5, 5, 7, 6, 3]
    assert run(isotok.load(model), "input.jsonl", out, bos=has_start) == [expected] * 60
    assert stored(out)[kept] == before


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("vocab.txt", b"a\nb\n", b"b\na\n"), ("tokenizer_config.json", b"true", b"false")],
)
@pytest.mark.parametrize("name", FOLDERS)
def test_a_tokenizer_with_other_ids_is_refused(model, name, file, old, new):
    (model / file).write_bytes((model / file).read_bytes().replace(old, new))
    out = model.with_name(name)
    before = stored(out)
    with pytest.raises(isotok.InputError, match="it had another tokenizer"):
        run(isotok.load(model), "input.jsonl", out, bos=name.endswith("2"))
    assert stored(out) == before


def test_each_file_that_load_reads_is_known_to_decide_ids_or_not():
    """Add a new name here if it can change an id, and else to `WITHOUT_IDS`."""
    with_ids = """
        source.spm target.spm vocab.json target_vocab.json sentencepiece.bpe.model spiece.model
        spm.model prophetnet.tokenizer tokenizer.json vocab.txt tokenizer_config.json
        special_tokens_map.json added_tokens.json config.json isotok.json tekken.json
    """
    of_models = """
        config_sentence_transformers.json generation_config.json modules.json
        preprocessor_config.json processor_config.json sentence_bert_config.json
    """
    names = ask(absent=[]) + ask(known=of_models.split())
    assert "sentence_bert_config.json" in names
    assert {name for name in names if not name.startswith(WITHOUT_IDS)} == set(with_ids.split())


def test_unigram_tasks_are_done_again(model):
    """That release could take a document's "</s>" for the marker."""
    out = model.with_name("unfinished-unigram")
    shard = out / "shard-000000.bin"
    before = stored(out)[shard]
    ids = run(isotok.load("unigram.json"), "input.jsonl", out, eos="</s>")
    assert ids == [[2, 3, 4, 1]] * 60
    assert stored(out)[shard] != before


def test_the_pickle_of_a_corpus(monkeypatch):
    monkeypatch.chdir(FIXTURES)
    corpus = pickle.loads((FIXTURES / "corpus-2.pickle").read_bytes())
    assert corpus[0].tolist() == [0, 15496, 995, 50256]


@pytest.fixture
def data_set(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "corpus-of-a-data-set", tmp_path / "copy"))
    return tmp_path / "copy"


def test_a_run_that_read_a_readme_goes_on_only_if_that_is_named(gpt2, ids, data_set):
    out = data_set / "data-unfinished"
    before = stored(out)
    with pytest.raises(isotok.InputError, match=r"README\.md .* left out now unless it is named"):
        run(gpt2, "data", out)
    assert stored(out) == before
    assert run(gpt2, ["data", "data/README.md"], out) == ids(["Hello", *["Hello world"] * 45])
    assert stored(out)[out / "shard-000001.bin"] == before[out / "shard-000001.bin"]


def test_a_run_that_read_records_as_prose_goes_on_only_with_a_format(gpt2, ids, data_set):
    out = data_set / "parts-unfinished"
    before = stored(out)
    with pytest.raises(isotok.InputError, match="part-00000 as text, as --format text does"):
        run(gpt2, "parts", out)
    assert stored(out) == before
    assert run(gpt2, "parts", out, format="text") == ids(
        ["\n".join(['{"text": "Hello"}'] * 40)] * 2
    )
    assert stored(out)[out / "shard-000000.bin"] == before[out / "shard-000000.bin"]
