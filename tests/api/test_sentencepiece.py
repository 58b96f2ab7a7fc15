"""Offsets, streams, batches and limits with a plain SentencePiece model."""

import pickle

import pytest

import isotok
from helpers.corpora import corpus
from helpers.costs import fuel_used
from helpers.spm_models import (
    ALGORITHMS,
    MODELS,
    NORMAL,
    UNKNOWN,
    USER_DEFINED,
    ModelProto,
    both,
    build,
    model_file,
    streamed,
    train,
)
from isotok import LimitError, Limits

TEXT = "  Hello,  wörld: the ﬁrst ☃☃ 世界 of 12 cafe\u0301s\n"
FALLBACK = "test_sentencepiece_with_bytefallback"


@pytest.mark.parametrize("name", MODELS)
def test_offsets_are_in_order_and_in_the_text(name):
    for text in [TEXT, *(text[:300] for text in corpus("multilingual")[::50])]:
        ids, spans = both(name)[0].encode_with_offsets(text)
        assert len(ids) == len(spans)
        assert all(0 <= start <= end <= len(text) for start, end in spans)
        assert all(list(side) == sorted(side) for side in zip(*spans, strict=True))


@pytest.mark.download
@pytest.mark.parametrize("name", ["t5", "xlmr", "test_sentencepiece_bpe", "bpe: spanning spaces"])
def test_offsets_are_sentencepieces_where_nothing_is_dropped_or_expanded(name):
    tok, reference = both(name)
    for text in ["Hello, wörld ☃☃ 世界 ｆｕｌｌ cafe\u0301s", *corpus("captions")[:200]]:
        text = " ".join(text.split())
        theirs = reference.encode(text, return_type="offset_mapping")["offsets"]
        assert tok.encode_with_offsets(text)[1] == theirs


def test_each_byte_of_a_character_has_its_span():
    assert both(FALLBACK)[0].encode_with_offsets("☃😀")[1][-7:] == [(0, 1)] * 3 + [(1, 2)] * 4


@pytest.mark.parametrize("name", MODELS)
def test_a_long_stream_adds_up(name):
    tok, reference = both(name)
    ids = reference.encode(TEXT + corpus("english")[0][:300] + TEXT)
    assert "".join(streamed(tok, ids)) == reference.decode(ids)


def test_a_stream_holds_back_only_part_of_a_character():
    tok, reference = both(FALLBACK)
    ids = reference.piece_to_id(["▁the", "<0xE2>", "<0x98>", "<0x83>", "▁the", "<0xE2>"])
    assert streamed(tok, ids) == ["the", "", "", "☃", " the", "", "\ufffd"]


@pytest.mark.parametrize("unit", ["▁the", ".", "▁ <unk>", "</s>", "<0xE2> <0x98> <0x83>"])
def test_a_streams_steps_do_not_grow(unit):
    tok, reference = both(FALLBACK)

    def cost(count):
        ids, pieces = reference.piece_to_id(unit.split()) * count, []
        fuel = fuel_used(lambda: pieces.extend(streamed(tok, ids)))
        assert "".join(pieces) == reference.decode(ids)
        return fuel

    assert cost(240) < 6 * cost(60)


def test_bytes_that_are_not_utf8():
    tok, reference = both(FALLBACK)
    ids = reference.piece_to_id(["▁the", "<0xE2>", "<0x98>", "s"])
    assert tok.decode(ids) == reference.decode(ids) == "the\ufffd\ufffds"
    assert tok.decode(ids, errors="ignore") == "thes"
    with pytest.raises(isotok.InputError, match="UTF-8"):
        tok.decode(ids, errors="strict")


@pytest.mark.download
@pytest.mark.parametrize("id_", [-1, 32000])
def test_an_id_outside_the_model_is_refused(id_):
    with pytest.raises(isotok.InputError, match=str(id_)):
        both("t5")[0].decode([5, id_])


def test_tokens_to_string_is_no_join():
    tok, reference = both(FALLBACK)
    pieces = ["<s>", "▁the", "<0xC3>", "<0xA9>", "</s>", "<unk>", "▁☃", "▁the"]
    assert tok.convert_tokens_to_string(pieces) == reference.decode(pieces) == "theé ⁇ ▁☃ the"


@pytest.mark.download
def test_batches_pairs_and_pickles():
    tok, reference = both("t5")
    texts = [*corpus("captions")[:300], "", TEXT]
    expected = reference.encode(texts)
    assert list(map(list, tok.encode_batch(texts, threads=2))) == expected
    assert list(map(pickle.loads(pickle.dumps(tok)).count, texts)) == list(map(len, expected))
    rows = tok(texts, texts[::-1], padding=True, pad_id=0)
    for row, mask, first, second in zip(
        rows["input_ids"], rows["attention_mask"], expected, expected[::-1], strict=True
    ):
        assert row[mask == 1].tolist() == first + second


def runs_of_a(longest, algorithm):
    pieces = [("a" * size, -1, NORMAL) for size in range(1, longest + 1)]
    return build([("?", 0, UNKNOWN), ("▁", 0, NORMAL), *pieces], {"model_type": algorithm})


@pytest.mark.parametrize("algorithm", ALGORITHMS.values())
@pytest.mark.parametrize(("limit", "edge"), [("entries", 10), ("token_length", 8)])
def test_limits_on_loading(algorithm, limit, edge):
    file = runs_of_a(8, algorithm)
    assert isotok.load(file, limits=Limits(**{limit: edge})).encode("a" * 8) == [1, 9]
    with pytest.raises(LimitError, match=limit):
        isotok.load(file, limits=Limits(**{limit: edge - 1}))


@pytest.mark.download
def test_text_size_bounds_the_text_its_normal_form_and_decoding():
    tok = isotok.load(model_file("t5"), limits=Limits(text_size=100))
    reference = both("t5")[1]
    assert tok.encode("a" * 100) == reference.encode("a" * 100)
    for text in ["a" * 101, "\ufdfa" * 10]:
        with pytest.raises(LimitError, match="text_size"):
            tok.encode(text)
    with pytest.raises(LimitError, match="text_size"):
        tok.decode(reference.encode("the " * 26))


def test_text_size_bounds_decoded_bytes():
    tok = isotok.load(model_file(FALLBACK), limits=Limits(text_size=99))
    stray = tok.token_to_id("<0xFF>")
    assert tok.decode([stray] * 33) == "\ufffd" * 33
    with pytest.raises(LimitError, match="text_size"):
        tok.decode([stray] * 34)


@pytest.mark.parametrize("algorithm", ALGORITHMS.values())
def test_pieces_that_match_everywhere_count_as_work(algorithm):
    tok = isotok.load(runs_of_a(1500, algorithm))
    with pytest.raises(LimitError, match="too much work"):
        tok.encode("a" * 100_000)
    assert tok.encode("a") == [1, 2]


def test_symbols_and_rules_that_almost_match_count_as_work():
    almost = "a" * 1000 + "b"
    with_symbol = ModelProto.FromString(runs_of_a(1, ALGORITHMS["bpe"]))
    with_symbol.pieces.add(piece=almost, type=USER_DEFINED)
    with_rule = train(model_type="bpe", normalization_rule_tsv={almost[-500:]: "b"})
    for file in [with_symbol.SerializeToString(), with_rule]:
        with pytest.raises(LimitError, match="too much work"):
            isotok.load(file).encode("a" * 100_000)


PATHOLOGICAL = {
    "one letter": lambda size: "l" * size,
    "spaces, then a letter": lambda size: " " * size + "a",
    "combining marks": lambda size: "a" + "\u0301\u0323" * (size // 4),
    "unknown": lambda size: "\U0010ffff" * (size // 4),
    "near-ties": lambda size: "000000000 " * (size // 10),
}


@pytest.mark.download
@pytest.mark.parametrize("name", ["t5", "bpe: byte fallback"])
@pytest.mark.parametrize("kind", PATHOLOGICAL)
def test_ten_times_the_text_takes_about_ten_times_the_work(name, kind):
    tok = both(name)[0]

    def cost(size):
        return fuel_used(lambda: tok.count(PATHOLOGICAL[kind](size)))

    assert cost(10**7) < 13 * cost(10**6)
