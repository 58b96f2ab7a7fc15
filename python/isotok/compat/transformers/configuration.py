"""From a folder's configuration to the arguments of the installed version's base class."""

from collections.abc import Mapping
from typing import Any

from transformers import AddedToken, PreTrainedTokenizerBase

from isotok.compat.transformers.installed import IS_VERSION_4, parameters_of

_ADDITIONAL, _EXTRA = "additional_special_tokens", "extra_special_tokens"
_FOR_VOCABULARY = {"added_tokens_decoder", "tokenizer_file", "vocab_file", "__slow_tokenizer"}


def for_base_class(original: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """`given` is what `from_pretrained` has read, with the caller's arguments on top."""
    usual = parameters_of(original)
    settings = {
        **{key: it for key, it in usual.items() if key.endswith("_token") and isinstance(it, str)},
        **{key: it for key, it in given.items() if key not in _FOR_VOCABULARY},
    }
    if IS_VERSION_4:
        _respell_for_version_4(settings, usual)
    sentinels = settings.get("extra_ids", usual.get("extra_ids"))
    if sentinels and not settings.get(_ADDITIONAL) and not settings.get(_EXTRA):
        settings[_ADDITIONAL] = [f"<extra_id_{number}>" for number in range(sentinels)]
    return settings


def _respell_for_version_4(settings: dict[str, Any], parameters: Mapping[str, Any]) -> None:
    """Version 5 saves its list of tokens under the name that version 4 has for named tokens."""
    if isinstance(settings.get(_EXTRA), (list, tuple)):
        listed = [*settings.pop(_EXTRA), *(settings.get(_ADDITIONAL) or [])]
        settings[_ADDITIONAL] = list({str(token): token for token in listed}.values())
    # Only version 5 writes this key. It names tokens such as `image_token` like any others.
    if "backend" in settings:
        named = (settings.pop("model_specific_special_tokens", None) or {}) | settings
        known = {*PreTrainedTokenizerBase.SPECIAL_TOKENS_ATTRIBUTES, *parameters}
        settings[_EXTRA] = {
            key: token
            for key, token in named.items()
            if key.endswith("_token") and key not in known and isinstance(token, (str, AddedToken))
        } | (settings.get(_EXTRA) or {})
