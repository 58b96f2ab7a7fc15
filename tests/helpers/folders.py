"""Copies of the zoo's folders, changed as people change them."""

import json
import shutil

from helpers.zoo import zoo


def edit_json(path, **members):
    old = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps({**old, **members}))


def configured(model, folder, without=(), **settings):
    """A copy of a zoo model's folder, with other settings."""
    ignore = shutil.ignore_patterns(*without)
    shutil.copytree(zoo(model), folder, dirs_exist_ok=True, ignore=ignore)
    edit_json(folder / "tokenizer_config.json", **settings)
    return folder


def listed(tokens, **flags):
    """An `added_tokens_decoder` for special tokens by id."""
    off = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    flags = {**off, "special": True, **flags}
    return {str(id_): {"content": content, **flags} for id_, content in tokens.items()}
