"""llama.cpp, the reference for GGUF. Its library runs in a process of its own, which is this file,
since it aborts on what it does not like."""

import ctypes
import json
import subprocess
import sys
import tempfile
from pathlib import Path


def _installed():
    import pytest

    from helpers.paths import LLAMA_CPP

    if not LLAMA_CPP.exists():
        pytest.skip("needs llama.cpp, which .ci/run installs")
    return LLAMA_CPP


def llama_tokenize(model, text):
    """The ids from llama.cpp's own program, which takes one text."""
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(text.encode())
        flags = ["--ids", "--no-bos", "--no-escape", "--no-parse-special", "--log-disable"]
        command = [_installed() / "bin/llama-tokenize", "-m", model, "-f", file.name, *flags]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def ask(model, texts):
    """`ids` has each text's ids without markers, and `parsed` with both kinds. `stops` has the ids
    that end a reply."""
    command = [sys.executable, "-I", __file__, _installed() / "lib/libllama.so", model]
    done = subprocess.run(command, input=json.dumps(texts), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)


class _ModelParams(ctypes.Structure):
    _fields_ = (("earlier", ctypes.c_uint64 * 8), ("vocab_only", ctypes.c_bool), ("later", ctypes.c_bool * 7))


def _answer(library, path):
    llama = ctypes.CDLL(library)
    llama.llama_model_default_params.restype = _ModelParams
    llama.llama_model_load_from_file.restype = llama.llama_model_get_vocab.restype = ctypes.c_void_p
    llama.llama_vocab_is_eog.restype = ctypes.c_bool
    params = llama.llama_model_default_params()
    params.vocab_only = True
    model = llama.llama_model_load_from_file(path.encode(), params)
    vocab = ctypes.c_void_p(llama.llama_model_get_vocab(ctypes.c_void_p(model)))

    def ids(text, with_markers):
        out = (ctypes.c_int32 * (4 * len(text) + 64))()
        return out[: llama.llama_tokenize(vocab, text, len(text), out, len(out), with_markers, with_markers)]

    texts, size = [text.encode() for text in json.load(sys.stdin)], llama.llama_vocab_n_tokens(vocab)
    return {
        "ids": [ids(text, False) for text in texts],
        "parsed": [ids(text, True) for text in texts],
        "stops": [id_ for id_ in range(size) if llama.llama_vocab_is_eog(vocab, id_)],
    }


if __name__ == "__main__":
    print(json.dumps(_answer(*sys.argv[1:])))
