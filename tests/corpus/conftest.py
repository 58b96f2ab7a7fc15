import json

import pytest

import isotok
from helpers.documents import END


@pytest.fixture
def read(gpt2, tmp_path):
    def read(name, content, tok=gpt2, **options):
        (tmp_path / name).write_bytes(content)
        options = {"workers": 1, "overwrite": True, **options}
        made = isotok.tokenize_corpus(tok, tmp_path / name, tmp_path / "out", **options)
        return [document.tolist() for document in made]

    return read


@pytest.fixture
def ids(tiktoken):
    return lambda texts: [[*tiktoken.encode_ordinary(text), END] for text in texts]


@pytest.fixture
def skipped(tmp_path):
    return lambda: [*map(json.loads, (tmp_path / "out/skipped.jsonl").read_text().splitlines())]
