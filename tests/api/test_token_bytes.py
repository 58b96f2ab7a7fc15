"""What each token adds in the middle of a text."""

import pytest

import isotok
from helpers.gguf_files import published
from helpers.marks import FULL, marked
from helpers.spm_models import model_file
from helpers.zoo import zoo
from isotok import InputError

MODELS = [
    "llama2-meta",
    "qwen3",
    "smollm2",
    *["gemma3", "llama3.1", "mistral-v0.1", "gpt-oss"] * FULL,
]
TEXT = " Größe:\n\t🦊 ሰላም  world"


@pytest.mark.parametrize("name", marked("slow", MODELS))
def test_the_table_is_llguidances(name):
    llguidance = pytest.importorskip("llguidance")
    tok = isotok.load(zoo(name))
    file = (zoo(name) / "tokenizer.json").read_text("utf-8")
    theirs, table = llguidance.LLTokenizer(file, eos_token=tok.eos_id), tok.vocab_bytes()
    # With the byte 0xFF llguidance marks special tokens, so it strips that from any.
    wanted = [theirs.decode_bytes([id_]) or b"\xff" for id_ in range(theirs.vocab_size)]
    assert table == wanted
    assert [tok.token_bytes(id_) for id_ in range(0, len(table), 997)] == table[::997]


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (lambda: zoo("llama2"), {}),
        (lambda: zoo("llama2-meta") / "tokenizer.model", {}),
        (lambda: zoo("llama2-meta") / "tokenizer.model", {"family": "llama"}),
        (lambda: published("llama-spm"), {}),
    ],
    ids=["json", "model", "family", "gguf"],
)
def test_every_form_of_llama_2(source, options):
    tok = isotok.load(source(), **options)
    ids, table = tok.encode("a" + TEXT), tok.vocab_bytes()
    assert b"".join(table[id_] for id_ in ids[1:]) == TEXT.encode()
    assert table[3:259] == [bytes([byte]) for byte in range(256)]
    for end in range(1, len(ids)):
        assert tok.decode_bytes(ids[:end]) == b"".join(table[id_] for id_ in ids[:end])[1:]


def test_bytes_of_no_character_stay_in_their_places():
    tok = isotok.load(model_file("bpe: byte fallback"))
    raw = b"\xff\x01\x02\xef\xbf\xbd\xe2\x98a\x80"
    assert tok.decode_bytes([tok.token_to_id(f"<0x{byte:02X}>") for byte in raw]) == raw


def test_words_have_their_spaces(clip):
    bert = isotok.load(b"[UNK]\n[CLS]\n[SEP]\nfox\n##es\n")
    assert bert.vocab_bytes()[3:5] == [b" fox", b"es"]
    assert clip.token_bytes(clip.token_to_id("cat</w>")) == b"cat "


def test_a_gap_has_no_bytes_and_an_id_outside_is_refused():
    tok = isotok.load("gpt2", special_tokens={"<x>": 50259})
    assert tok.vocab_bytes()[50256:] == [b"<|endoftext|>", b"", b"", b"<x>"]
    assert tok.token_bytes(50257) == b""
    for id_, error in [
        (50260, InputError),
        (-1, InputError),
        (2**40, InputError),
        ("a", TypeError),
    ]:
        with pytest.raises(error):
            tok.token_bytes(id_)
