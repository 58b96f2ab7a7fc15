"""Crafted vocabularies, and measures of cost that do not depend on the machine's speed."""

import base64
import json
from unittest import mock

from isotok._runtime.instance import Instance

# GPT-2's letter for each byte, in the order of their ids.
LETTERS = [*map(chr, [*range(33, 127), *range(161, 173), *range(174, 324)])]

# Source for a child process. `ru_maxrss` would start from the parent's peak.
PEAK = """
def peak():
    with open("/proc/self/status") as status:
        return 1024 * int(status.read().split("VmHWM:")[1].split()[0])
"""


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


def fuel_used(action):
    """About the number of WebAssembly instructions that `action` runs."""
    used, run = [], Instance._run

    def metered(instance, *request):
        call = instance._call

        def metered_call(*arguments):
            before = instance._store.get_fuel()
            pages = call(*arguments)
            used.append(before - instance._store.get_fuel())
            return pages

        with mock.patch.object(instance, "_call", metered_call):
            run(instance, *request)

    with mock.patch.object(Instance, "_run", metered):
        action()
    return sum(used)
