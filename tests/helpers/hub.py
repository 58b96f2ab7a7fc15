"""Models on the real Hugging Face hub, which only a test with the mark `download` may ask for."""

import contextlib
from pathlib import Path

import pytest

BYTE_LEVEL_MODELS = [
    "openai-community/gpt2",
    "FacebookAI/roberta-base",
    "facebook/bart-large-cnn",
    "openai/whisper-tiny",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]
HOST = "huggingface.co"

_is_allowed = False


@contextlib.contextmanager
def allowing(is_allowed):
    """conftest.py runs each test and its fixtures in this, according to the test's marks."""
    global _is_allowed
    before, _is_allowed = _is_allowed, is_allowed
    try:
        yield
    finally:
        _is_allowed = before


def _check_allowed(what):
    # pytest's failure is no `Exception`, so no client takes it for an outage and uses its cache.
    if not _is_allowed:
        pytest.fail(f"this test asks the hub for {what}; give it the mark download")


def guarded(getaddrinfo):
    """Catches what goes round `hub_file`, such as a `from_pretrained` deep inside a library."""

    def look_up(host, *arguments, **options):
        if host == HOST:
            _check_allowed("a model")
        return getaddrinfo(host, *arguments, **options)

    return look_up


def hub_file(repo, filename, revision=None):
    _check_allowed(f"{filename} of {repo}")
    hub = pytest.importorskip("huggingface_hub")
    try:
        return Path(hub.hf_hub_download(repo, filename, revision=revision))
    except OSError as error:
        pytest.skip(f"cannot download {filename} of {repo}: {type(error).__name__}")
