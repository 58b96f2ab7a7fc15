"""Vocabulary files as bytes, put together without any check, so that they may be broken."""

import base64
import json

# GPT-2's letter for each byte, in the order of their ids.
LETTERS = [*map(chr, [*range(33, 127), *range(161, 173), *range(174, 324)])]


def merges_file(merges):
    return "".join(f"{left} {right}\n" for left, right in merges).encode()


def ranks_file(tokens):
    ranked = enumerate([*(bytes([byte]) for byte in range(256)), *tokens])
    return b"".join(b"%s %d\n" % (base64.b64encode(token), rank) for rank, token in ranked)


def tokenizer_json(vocab=(), merges=(), added=(), **stages):
    vocab = {letter: id_ for id_, letter in enumerate(LETTERS)} | dict(vocab)
    file = {
        "model": {"type": "BPE", "vocab": vocab, "merges": list(merges)},
        "added_tokens": [{"content": each} if isinstance(each, str) else each for each in added],
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False},
        "decoder": {"type": "ByteLevel"},
    }
    return json.dumps(file | stages).encode()
