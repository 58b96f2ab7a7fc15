"""Fetches a model's tokenizer files from the Hugging Face hub."""

from pathlib import Path


def download(repo: str, revision: str | None, names: list[str]) -> Path:
    """The folder in the hub's cache that holds the model's files with these names."""
    try:
        from huggingface_hub import snapshot_download
    except ImportError as error:
        raise ImportError("from_pretrained needs huggingface_hub, the extra [hub]") from error
    # The hub's stars match slashes too.
    folder = snapshot_download(repo, revision=revision, allow_patterns=names, ignore_patterns="*/*")
    return Path(folder)
