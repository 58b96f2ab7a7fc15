"""Models on the real Hugging Face hub."""

from pathlib import Path

import pytest

BYTE_LEVEL_MODELS = [
    "openai-community/gpt2",
    "FacebookAI/roberta-base",
    "facebook/bart-large-cnn",
    "openai/whisper-tiny",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]


def hub_file(repo, filename, revision=None):
    hub = pytest.importorskip("huggingface_hub")
    try:
        return Path(hub.hf_hub_download(repo, filename, revision=revision))
    except OSError as error:
        pytest.skip(f"cannot download {filename} of {repo}: {type(error).__name__}")
