"""The corpus job with each kind of model, on short documents and on one that must be divided."""

import pytest
import sentencepiece
import tokenizers
import transformers

import isotok
from helpers.corpora import corpus
from helpers.documents import as_jsonl
from helpers.texts import sample, within_promise
from helpers.zoo import zoo
from isotok._corpus.errors import MAX_RECORD_BYTES


def folder(name):
    theirs = transformers.AutoTokenizer.from_pretrained(zoo(name))
    return isotok.load(zoo(name)), lambda text: theirs.encode(text, add_special_tokens=False)


def model_file(name):
    path = zoo(name) / "tokenizer.model"
    return isotok.load(path), sentencepiece.SentencePieceProcessor(str(path)).encode


def lone_file(name):
    path = zoo(name) / "tokenizer.json"
    theirs = tokenizers.Tokenizer.from_file(str(path))
    return isotok.load(path), lambda text: theirs.encode(text, add_special_tokens=False).ids


MODELS = [
    (folder, "bert-base-uncased", "[CLS]", "[SEP]"),
    (model_file, "llama2-meta", "<s>", "</s>"),
    (folder, "llama2", "<s>", "</s>"),
    (folder, "gemma2", "<bos>", "<eos>"),
    (lone_file, "xlm-roberta-base", "<s>", "</s>"),
    (lone_file, "flan-t5-small", None, "</s>"),
]


@pytest.mark.parametrize(("load", "name", "start", "end"), MODELS)
def test_the_references_ids_between_the_models_markers(load, name, start, end, tmp_path):
    tok, encode = load(name)
    texts = [*sample(corpus("multilingual"), 20), *sample(corpus("english"), 10)]
    texts = [text.replace("\r", "") for text in texts if within_promise(text)]
    # Each copy starts a word and ends one, so all but the first have the same ids.
    part = " ".join(["one", *texts, "two"])
    copies = MAX_RECORD_BYTES // len(part.encode()) + 2
    first = encode(part)
    later = encode(f"{part} {part}")[len(first) :]
    (tmp_path / "a.jsonl").write_bytes(as_jsonl(texts))
    (tmp_path / "b.txt").write_bytes(" ".join([part] * copies).encode())
    inputs = [tmp_path / "a.jsonl", tmp_path / "b.txt"]
    made = isotok.tokenize_corpus(
        tok, inputs, tmp_path / "out", bos=bool(start), shard_size="3M", workers=1
    )
    before, after = [tok.token_to_id(start)] if start else [], [tok.token_to_id(end)]
    expected = [*map(encode, texts), first + later * (copies - 1)]
    same = [ids.tolist() == before + want + after for ids, want in zip(made, expected, strict=True)]
    assert all(same), same
