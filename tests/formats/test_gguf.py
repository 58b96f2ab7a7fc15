"""Loading a GGUF file: what it gives, how little of it is read, and what is refused."""

import json
import math
import pickle
import struct
import subprocess
import sys

import pytest

import isotok
from helpers.gguf_files import CONTROL, NORMAL, bpe_keys, published, with_weights, write_gguf
from helpers.marks import marked
from helpers.runtimes import in_node, serve

HELLO = [{"role": "user", "content": "ab<|im_end|>"}]
AB, START, END = 257, 259, 260


@pytest.fixture
def model(tmp_path):
    keys = bpe_keys(**{"tokenizer.chat_template.tool_use": "{{ 'ab' }}", "add_bos_token": True})
    return write_gguf(tmp_path / "model.gguf", keys)


def test_roles_length_and_templates(model):
    tok = pickle.loads(pickle.dumps(isotok.load(model)))
    assert (tok.bos_id, tok.eos_id, tok.pad_id, tok.max_length) == (START, END, None, 64)
    assert tok.encode("ab", add_special=True) == [START, AB]
    assert tok.encode_chat(HELLO) == [START, *tok.encode("ab<|im_end|>"), END]
    assert tok.encode_chat(HELLO, template="tool_use") == [AB]
    assert isotok.load(model, add_bos_token=False).encode("ab", add_special=True) == [AB]


def test_it_is_known_by_its_content_or_as_a_folders_only_model(model, tmp_path):
    write_gguf(tmp_path / "mmproj-f16.gguf", {"general.architecture": "clip"})
    assert isotok.load(tmp_path).encode("ab") == [AB]
    assert isotok.load(model.rename(tmp_path / "sha256-0f3a")).encode("ab") == [AB]


def test_only_the_start_is_kept(model):
    start = model.read_bytes()
    for source in (start + bytes(5 << 20), memoryview(start + b"weights"), with_weights(model)):
        assert list(isotok.load(source).__getstate__()["files"].values()) == [start]


def test_node_reads_only_the_start(model, tmp_path):
    with_weights(model, 3 << 30)
    with serve(tmp_path) as url:
        script = f"""
            const path = {str(model)!r};
            const blob = await (await import("node:fs")).openAsBlob(path);
            const results = [];
            for (const source of [path, blob, new URL("{url}/model.gguf")]) {{
                results.push([...await (await load(source)).encodeChat([{{role: "user", content: "ab"}}])]);
            }}
            return [results, process.resourceUsage().maxRSS < 500_000];"""
        assert in_node(script) == [[[START, AB, END]] * 3, True]


def test_the_commands(model, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "isotok", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    (tmp_path / "text.txt").write_text("ab")
    assert "GGUF" in run("check", with_weights(model))
    isotok.tokenize_corpus(isotok.load(model), [tmp_path / "text.txt"], tmp_path / "corpus")
    assert AB in isotok.open_corpus(tmp_path / "corpus")[0].tolist()


@pytest.mark.parametrize("name", marked("slow", ["bert-bge", "deepseek-coder", "nomic-bert-moe", "phi-3"]))
def test_offsets_streams_and_saving(name, tmp_path):
    tok, text = isotok.load(published(name)), "the fox, 12 times: größer"
    ids, spans = tok.encode_with_offsets(text)
    assert "".join(text[start:end] for start, end in dict.fromkeys(spans)).replace(" ", "") == text.replace(" ", "")
    stream = tok.decode_stream()
    expected = text.replace("ö", "o").replace(":", " :") if name == "bert-bge" else text
    assert "".join(map(stream.step, ids)) + stream.flush() == tok.decode(ids) == expected
    tok.save(tmp_path)
    assert isotok.load(tmp_path).encode(text) == ids
    theirs = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(tmp_path)
    assert theirs.encode(text) == tok.encode(text, add_special=True)
    assert theirs.chat_template is None or isotok.load(tmp_path).render_chat(HELLO) == tok.render_chat(HELLO)


@pytest.mark.parametrize("pre", [None, "default", "of-tomorrow"])
def test_a_file_without_a_known_pattern_needs_one(pre, tmp_path):
    path = write_gguf(tmp_path / "model.gguf", bpe_keys(pre=pre))
    with pytest.raises(isotok.VocabularyError, match=r"tokenizer\.ggml\.pre .*give pattern") as caught:
        isotok.load(path)
    assert caught.value.code == "give_pattern"
    assert isotok.load(path, pattern="gpt2").tokenize("ab ab") == ["ab", "Ġab"]


def header(keys=1, version=3):
    return b"GGUF" + struct.pack("<IQQ", version, 0, keys)


def entry(*numbers, layout="<IIQ"):
    return header() + struct.pack("<Q", 1) + b"k" + struct.pack(layout, *numbers)


TOKENS = bpe_keys()["tokens"]
BAD = {
    "cut off": lambda whole: whole[:-9],
    "cut off or damaged": lambda whole: whole[:13],
    "claims": header(keys=2**63),
    "version 1": header(version=1),
    "big-endian": b"GGUF" + struct.pack(">IQQ", 3, 0, 1),
    "length or count of a key": header() + struct.pack("<Q", 2**64 - 1),
    "length or count of k": entry(9, 8, 2**61),
    "count of k, the metadata": entry(9, 6, 2**62 + 1),
    "k: the vocabulary needs more": entry(9, 8, 2_000_000),
    "arrays in an array": entry(9, 9, 1),
    "unknown type 13": entry(13, layout="<I"),
    "tokens has the wrong type": bpe_keys(tokens=[1, 2]),
    "scores has the wrong type": bpe_keys(scores=["a"]),
    "model has the wrong type": bpe_keys(model=2),
    "261 tokens, but 2 types": bpe_keys(token_type=[NORMAL, CONTROL]),
    "261 tokens, but 262 scores": bpe_keys(scores=[0.0] * 262),
    "eos_token_id is 261": bpe_keys(eos_token_id=261),
    "token 0: its score is NaN": bpe_keys(scores=[math.nan] * 261),
    "token 0: it has the unknown type 9": bpe_keys(token_type=[9] * 261),
    "token 260: it is not UTF-8": lambda whole: whole.replace(b"<|im_end|>", b"<|im_\xffnd|>"),
    "listed twice": bpe_keys(tokens=[*TOKENS[:-1], "a"]),
    'merge 0 needs "qq"': bpe_keys() | {"merges": ["q q"]},
    "merge 0 is not two tokens": bpe_keys() | {"merges": ["ab"]},
    "lacks tokenizer.ggml.merges": bpe_keys() | {"merges": None},
    '"rwkv" is not supported': bpe_keys(model="rwkv"),
    "no name for a chat template": bpe_keys(**{"tokenizer.chat_template.../up": "a"}),
    "no tokenizer, and is a projector": {"general.architecture": "clip"},
    "no tokenizer, and is a later part": {"split.no": 1},
}


def test_bad_files_in_both_hosts(model, tmp_path):
    paths, messages = [tmp_path / f"bad-{number}" for number in range(len(BAD))], []
    for path, (cause, bad) in zip(paths, BAD.items(), strict=True):
        if isinstance(bad, dict):
            write_gguf(path, bad)
        else:
            path.write_bytes(bad if isinstance(bad, bytes) else bad(model.read_bytes()))
        with pytest.raises((isotok.VocabularyError, isotok.LimitError)) as caught:
            isotok.load(path)
        messages.append(str(caught.value))
        assert "GGUF" in messages[-1]
        assert cause in messages[-1]
    paths = json.dumps(list(map(str, paths)))
    assert in_node(f"return Promise.all({paths}.map((it) => load(it).catch((error) => error.message)))") == messages
