import importlib
import json
import pkgutil

import pytest

import isotok
import isotok._corpus
from helpers.documents import END

# Some tests patch a constant such as `BLOCK`. A module that the job first imported meanwhile would
# keep the patched value, and fail whichever tests its worker runs later.
for module in pkgutil.walk_packages(isotok._corpus.__path__, "isotok._corpus."):
    importlib.import_module(module.name)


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
