"""Folders without a tokenizer.json whose class says how to read them: Kimi, Wav2Vec2 and ByT5."""

import json
import pickle
import random
import shutil

import pytest

import isotok
from helpers.comparing import assert_same
from helpers.conformance import reported_case
from helpers.folders import edit_json
from helpers.texts import random_texts
from helpers.zoo import zoo

transformers = pytest.importorskip("transformers")

LETTERS = ["<pad>", "<s>", "</s>", "<unk>", "|", *"HELOSÉ'", "CH"]
PARTS = [*"   HELOhelo'ßé|.\n日", "CH", "<unk>", "</s>", "<pad>", "<extra_id_3>"]


def test_kimi(tmp_path):
    case = reported_case("kimi-folder-1")
    shutil.copy(zoo(case["model"]) / "tokenizer.model", tmp_path / "tiktoken.model")
    edit_json(tmp_path / "tokenizer_config.json", **case["input"]["config"])
    ours, text = isotok.load(tmp_path), case["input"]["text"]
    assert ours.encode(text, parse_special=True) == case["want"]
    assert (ours.eos_id, ours.id_to_token(200255)) == (200001, "<|reserved_token_200255|>")


def wav2vec2(folder, **options):
    (folder / "vocab.json").write_text(json.dumps({name: at for at, name in enumerate(LETTERS)}))
    transformers.Wav2Vec2CTCTokenizer(folder / "vocab.json", **options).save_pretrained(folder)
    return transformers.AutoTokenizer.from_pretrained(folder)


def byt5(folder, **options):
    transformers.ByT5Tokenizer(**options).save_pretrained(folder)
    return transformers.AutoTokenizer.from_pretrained(folder)


@pytest.mark.parametrize(
    ("make", "options"),
    [(wav2vec2, {}), (wav2vec2, {"do_lower_case": True}), (byt5, {}), (byt5, {"extra_ids": 5})],
)
def test_ids(make, options, tmp_path):
    reference, texts = make(tmp_path, **options), random_texts(PARTS, 200)
    isotok.load(tmp_path).save(tmp_path / "saved")
    saved = transformers.AutoTokenizer.from_pretrained(tmp_path / "saved")
    assert_same(saved.encode, reference.encode, texts)
    for folder in (tmp_path, tmp_path / "saved"):
        ours = pickle.loads(pickle.dumps(isotok.load(folder)))
        assert (ours.vocab_size, ours.pad_id) == (len(reference), reference.pad_token_id)
        assert_same(
            lambda text, ours=ours: ours.encode(text, add_special=True, parse_special=True),
            reference.encode,
            texts,
        )
        rows = ours(texts[:9], texts[9:18], parse_special=True)
        assert {key: rows[key].tolist() for key in rows} == reference(
            texts[:9], texts[9:18], padding=True
        )


@pytest.mark.parametrize("options", [{}, {"do_lower_case": True}])
def test_ctc_decoding(options, tmp_path):
    reference, chance = wav2vec2(tmp_path, **options), random.Random(0)
    ours = isotok.load(tmp_path)
    for _ in range(200):
        ids = chance.choices([0, 0, 4, 4, 7, 7, *range(len(LETTERS))], k=chance.randrange(20))
        stream = ours.decode_stream()
        streamed = "".join(map(stream.step, ids)) + stream.flush()
        assert ours.decode(ids) == streamed == reference.decode(ids)


def test_the_blank_parts_two_letters_even_if_markers_are_skipped(tmp_path):
    wav2vec2(tmp_path)
    ids = [LETTERS.index(token) for token in ["<s>", *"HELL", "<pad>", *"LO|", "</s>"]]
    assert isotok.load(tmp_path).decode(ids, skip_special=True) == "HELLO"


@pytest.mark.download
def test_published_wav2vec2():
    name = "facebook/wav2vec2-base-960h"
    ours, reference = isotok.from_pretrained(name), transformers.AutoTokenizer.from_pretrained(name)
    assert ours.get_vocab() == reference.get_vocab()
    assert_same(
        lambda it: ours.encode(it, parse_special=True), reference.encode, random_texts(PARTS, 99)
    )


def test_byt5_needs_only_its_class(tmp_path):
    edit_json(tmp_path / "tokenizer_config.json", tokenizer_class="ByT5Tokenizer")
    ours = isotok.load(tmp_path)
    assert ours.encode("é </s>", add_special=True) == [3 + it for it in "é </s>".encode()] + [1]
    assert (ours.decode(ours.encode("é 日")), ours.token_to_id("<extra_id_124>")) == ("é 日", 383)


def test_another_class_needs_a_vocabulary(tmp_path):
    edit_json(tmp_path / "tokenizer_config.json", tokenizer_class="CanineTokenizer")
    with pytest.raises(isotok.VocabularyError, match="only a model's configuration"):
        isotok.load(tmp_path)
