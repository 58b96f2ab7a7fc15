"""Mistral's tekken.json, against `Tekkenizer` of mistral-common."""

import base64
import json
import os
import subprocess
import sys

import pytest

import isotok
from helpers.comparing import assert_same, general_loop
from helpers.conformance import hard_cases
from helpers.corpora import corpus
from helpers.marks import FULL, marked
from helpers.paths import MISTRAL_COMMON
from helpers.texts import within_promise

REFERENCE = """
import json, sys
from mistral_common.tokens.tokenizers.tekken import Tekkenizer
tekken = Tekkenizer.from_file(sys.argv[1])
ids = [tekken.encode(text, bos=True, eos=False) for text in json.load(sys.stdin)]
special = {tekken.id_to_piece(id_): id_ for id_ in tekken.special_ids}
print(json.dumps([ids, special, [tekken.n_words, tekken.bos_id, tekken.eos_id, tekken.pad_id]]))
"""


def assert_like_tekkenizer(path, texts):
    if not MISTRAL_COMMON.exists():
        pytest.skip("needs mistral-common, which .ci/run installs")
    done = subprocess.run(
        [sys.executable, "-c", REFERENCE, path],
        env={**os.environ, "PYTHONPATH": str(MISTRAL_COMMON)},
        input=json.dumps(texts),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    (ids, special, numbers), ours = json.loads(done.stdout), isotok.load(path)
    assert ours.special_tokens == special
    assert [ours.vocab_size, ours.bos_id, ours.eos_id, ours.pad_id] == numbers
    assert ours.encode_batch(texts, add_special=True).tolist() == ids
    assert ours.decode_batch(ids, skip_special=True) == texts
    return ours


@pytest.mark.parametrize("name", marked("slow", ["tekken_240911", *["tekken_240718"] * FULL]))
def test_published_files(name, tmp_path):
    hard = [row["text"] for row in hard_cases() if row["text"].isprintable() or row["text"].isascii()]
    parts = [corpus(part)[:: 1 if FULL else 40] for part in ("english", "multilingual", "captions")]
    texts = [*filter(within_promise, hard), *(text for part in parts for text in part)]
    ours = assert_like_tekkenizer(MISTRAL_COMMON / f"mistral_common/data/{name}.json", texts)
    assert_same(ours.encode, general_loop(ours).encode, hard)
    ours.save(tmp_path)
    saved = pytest.importorskip("tokenizers").Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert saved.encode("[INST]Größe 12").ids == ours.encode("[INST]Größe 12", add_special=True, parse_special=True)


def tiny(version="v3", special=None, **config):
    tokens = [*(bytes([byte]) for byte in range(256)), b"ab", b"<s>", b"cd"]
    vocab = [
        {"rank": rank, "token_bytes": base64.b64encode(token).decode(), "token_str": None}
        for rank, token in enumerate(tokens)
    ]
    sizes = {"default_vocab_size": 288, "default_num_special_tokens": 30}
    document = {"config": {"pattern": r"\S+|\s+", "version": version, **sizes, **config}, "vocab": vocab}
    named = [{"rank": at, "token_str": it, "is_control": True} for at, it in enumerate(special or [])]
    return {**document, "special_tokens": named or None}


def test_ids_follow_the_special_tokens_and_end_at_the_size(tmp_path):
    (tmp_path / "tekken.json").write_text(json.dumps(tiny()))
    (tmp_path / "config.json").write_text('{"model_type": "mistral"}')
    ours = isotok.load(tmp_path)
    assert ours.encode("ab cd", add_special=True) == [1, 286, *(30 + it for it in b" cd")]
    assert [ours.encode("<s>", parse_special=on) for on in (False, True)] == [[287], [1]]
    assert [ours.id_to_token(id_) for id_ in (3, 20)] == ["[INST]", "<SPECIAL_20>"]


@pytest.mark.slow
def test_listed_special_tokens(tmp_path):
    path = tmp_path / "tekken.json"
    path.write_text(json.dumps(tiny("v13", ["<unk>", "<pad>", "</s>", "<s>", "[THINK]"])))
    assert_like_tekkenizer(path, ["ab cd <s> [THINK]", ""])


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (tiny("v99"), "version must be one of"),
        (tiny("v13"), "lacks special_tokens"),
        (tiny("v13", ["<s>", "<s>"]), "listed twice"),
        (tiny(default_vocab_size=300), "259 entries, but default_vocab_size needs 270"),
        (tiny(default_vocab_size=10), "leaves no room"),
        (tiny(default_vocab_size=4_000_000_000), "raise the limit entries"),
        (tiny(default_num_special_tokens=5, default_vocab_size=262), "more special tokens"),
        (tiny(pattern="("), "not closed"),
        ({**tiny(), "vocab": tiny()["vocab"][::-1]}, "entry 0 has the rank 258"),
        ({**tiny(), "vocab": [1]}, "entry 0 lacks"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files(document, cause):
    with pytest.raises((isotok.VocabularyError, isotok.LimitError), match=f"tekken.json: .*{cause}"):
        isotok.load({"tekken.json": json.dumps(document).encode()})
