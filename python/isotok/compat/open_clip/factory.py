"""Chooses a model's tokenizer. `models.json` has the settings of open_clip 4.3.0's own models."""

import functools
import json
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import isotok
from isotok._runtime import messages
from isotok.compat.open_clip._others import HFTokenizer, TikTokenTokenizer
from isotok.compat.open_clip.tokenizer import SimpleTokenizer

_CONFIG = "open_clip_config.json"


def get_tokenizer(
    model_name: str = "",
    context_length: int | None = None,
    cache_dir: str | None = None,
    **options: Any,
) -> SimpleTokenizer | HFTokenizer | TikTokenTokenizer:
    """`model_name` is one of open_clip's, "hf-hub:ORG/NAME" or "local-dir:FOLDER"."""
    schema, _, place = model_name.partition(":")
    if schema == "local-dir" and place:
        fetch: Callable[[str], Path] = Path(place).joinpath
        config = _text_config(fetch(_CONFIG))
        if config.get("hf_tokenizer_name"):
            config["hf_tokenizer_name"] = place
    elif schema == "hf-hub" and place:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        def fetch(name: str) -> Path:
            return Path(hf_hub_download(place, name, cache_dir=cache_dir))

        try:
            config = _text_config(fetch(_CONFIG))
        except EntryNotFoundError as error:
            # Offline, the error is the same for a file that has never been downloaded.
            is_noted = try_to_load_from_cache(place, _CONFIG, cache_dir=cache_dir) is not None
            # A mirror may answer 404 without the header by which the client knows a missing file.
            status = getattr(getattr(error.__cause__, "response", None), "status_code", None)
            if isinstance(error, LocalEntryNotFoundError) and not is_noted and status != 404:
                raise isotok.VocabularyError(messages.not_cached(_CONFIG, place)) from error
            config = {"hf_tokenizer_name": place}
    elif model_name in ("local-dir:", "hf-hub:"):
        raise isotok.InputError(f"{model_name} must be followed by the model's place")
    else:
        fetch, config = Path, _built_in().get(model_name, {})
        if model_name and not config:
            warnings.warn(f"{model_name!r} is unknown, so it gets CLIP's tokenizer", stacklevel=2)

    length = config.get("context_length", 77) if context_length is None else context_length
    options = {**config.get("tokenizer_kwargs", {}), **options}
    if config.get("tokenizer_type") == "tiktoken":
        paths = [config.get(f"tiktoken_{kind}_path") for kind in ("bpe", "config")]
        bpe_path, config_path = (fetch(_inside(path)) if path else None for path in paths)
        name = config.get("tiktoken_name", "cl100k_base")
        return TikTokenTokenizer(
            name, length, bpe_path=bpe_path, encoding_config_path=config_path, **options
        )
    if name := config.get("hf_tokenizer_name"):
        mode = config.get("tokenizer_mode")
        return HFTokenizer(name, length, cache_dir=cache_dir, tokenizer_mode=mode, **options)
    return SimpleTokenizer(context_length=length, **options)


@functools.cache
def _built_in() -> dict[str, dict[str, Any]]:
    groups = json.loads(Path(__file__).with_name("models.json").read_bytes())
    return {name: group["text_cfg"] for group in groups for name in group["models"]}


def _text_config(path: Path) -> dict[str, Any]:
    try:
        model = json.loads(path.read_bytes())["model_cfg"]
        return dict(model.get("text_cfg") or model.get("multimodal_cfg") or {})
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise isotok.VocabularyError(f"{path} must be JSON with a model_cfg: {error!r}") from error


def _inside(path: str) -> str:
    if Path(path).is_absolute() or ".." in Path(path).parts:
        raise isotok.VocabularyError(f"{_CONFIG}: {path!r} is outside the model's folder")
    return path
