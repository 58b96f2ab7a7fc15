"""GGUF files: llama.cpp's own, and small ones that PyPI's `gguf` writes."""

import pytest

from helpers.outside import shared
from helpers.tiny import vocab_of

CHAT = "{% for m in messages %}<|im_start|>{{ m.content }}{{ eos_token }}{% endfor %}"
MERGES = [("Ġ", "a"), ("a", "b"), ("Ġa", "b")]
NORMAL, UNKNOWN, CONTROL, USER, UNUSED, BYTE = range(1, 7)


def published(name, suffix=""):
    return shared(f"gguf/ggml-vocab-{name}.gguf{suffix}")


def write_gguf(path, keys, **options):
    """Keys without a dot are under `tokenizer.ggml`. Those that are None are left out."""
    gguf = pytest.importorskip("gguf")
    writer = gguf.GGUFWriter(path, keys.get("general.architecture", "llama"), **options)
    for key, value in keys.items():
        if value is not None and key != "general.architecture":
            of_type = gguf.GGUFValueType.UINT32 if type(value) is int else gguf.GGUFValueType.get_type(value)
            of_type = gguf.GGUFValueType.ARRAY if isinstance(value, bytes) else of_type
            writer.add_key_value(key if "." in key else f"tokenizer.ggml.{key}", value, of_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path


def bpe_keys(merges=MERGES, **keys):
    """A byte-level model whose last two tokens are `<|im_start|>` and `<|im_end|>`."""
    tokens = list(vocab_of(merges))
    return {
        "llama.context_length": 64,
        "tokenizer.chat_template": CHAT,
        "model": "gpt2",
        "pre": "qwen2",
        "tokens": [*tokens, "<|im_start|>", "<|im_end|>"],
        "token_type": [NORMAL] * len(tokens) + [CONTROL] * 2,
        "merges": [" ".join(merge) for merge in merges],
        "bos_token_id": len(tokens),
        "eos_token_id": len(tokens) + 1,
        **keys,
    }


def with_weights(path, size=30 << 30):
    """Appends zeros, which take no room on the disk."""
    with path.open("ab") as file:
        file.truncate(size)
    return path
