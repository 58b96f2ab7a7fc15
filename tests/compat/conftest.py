import hashlib
import shutil

import pytest

from helpers.openai_files import ranks_file


@pytest.fixture(scope="session")
def filled_cache(tmp_path_factory):
    """tiktoken's cache, as it is once tiktoken has fetched every file."""
    folder = tmp_path_factory.mktemp("tiktoken")
    for name in ["r50k_base", "p50k_base", "cl100k_base", "o200k_base"]:
        url = f"https://openaipublic.blob.core.windows.net/encodings/{name}.tiktoken"
        shutil.copy(ranks_file(name), folder / hashlib.sha1(url.encode()).hexdigest())
    return folder


@pytest.fixture
def tiktoken_cache(filled_cache, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(filled_cache))
