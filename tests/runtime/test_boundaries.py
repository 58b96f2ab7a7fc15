"""Where the core lets a huge text be cut, and which id it says ends a document."""

import struct

import pytest

import isotok
from helpers import spm_models
from helpers.comparing import reference_ids
from helpers.hub import hub_file
from helpers.splitters import SPLITTERS
from helpers.texts import SPLIT_PARTS, random_texts
from helpers.tiny import added, all_pairs, both, sequence, tokenizer_json, vocab_of
from isotok._runtime.protocol import SAFE_BOUNDARY


def cuts(tok, text):
    """The two parts for each place that some window of the text shows."""
    data, places = text.encode(), set()
    for first in range(len(data)):
        if reply := tok._pool.ask(SAFE_BOUNDARY, [data[first : first + 40]]):
            places.add(tuple(first + place for place in struct.unpack("<2I", reply)))
    return [(data[:end].decode(), data[start:].decode()) for end, start in places]


def count_exact_cuts(tok, reference_encode, texts):
    count = 0
    for text in texts:
        expected = reference_encode(text)
        for first, second in cuts(tok, text):
            assert tok.encode(first) + tok.encode(second) == expected, (first, second)
            count += 1
    return count


@pytest.mark.slow
@pytest.mark.parametrize("name", SPLITTERS)
def test_byte_level_patterns(name):
    ours, reference = both(tokenizer_json(all_pairs(), pre_tokenizer=SPLITTERS[name]))
    texts = random_texts(SPLIT_PARTS, 150, longest=40)
    assert count_exact_cuts(ours, lambda text: reference_ids(reference, text), texts) > 100


@pytest.mark.slow
@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("splitter", ["gpt2", "prefix space"])
def test_added_tokens_and_nfc(normalized, splitter):
    tokens = [
        added("a b", normalized=normalized),
        added("é !", normalized=normalized),
        added("x", rstrip=True, normalized=normalized),
        added("y", lstrip=True, normalized=normalized),
        added(" z", single_word=True, normalized=normalized),
        added("b a", special=True, normalized=normalized),
    ]
    stages = {"normalizer": {"type": "NFC"}, "pre_tokenizer": SPLITTERS[splitter]}
    ours, reference = both(tokenizer_json(all_pairs(), added_tokens=tokens, **stages))
    parts = [*"aabb    !=xyzeé\u0301\u0338\u0958", "e\u0301 !", "some more"]
    texts = random_texts(parts, 300, longest=40)
    assert count_exact_cuts(ours, lambda text: reference_ids(reference, text), texts) > 100


def replace(content, **pattern):
    return {"type": "Replace", "pattern": pattern, "content": content}


def metaspace(prepend="always", split=True):
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": prepend, "split": split}


def strip(side):
    return {"type": "Strip", "strip_left": side == "left", "strip_right": side == "right"}


BERT = {
    "type": "BertNormalizer",
    "clean_text": True,
    "handle_chinese_chars": True,
    "lowercase": True,
}
NFKC, NMT, WORDS = {"type": "NFKC"}, {"type": "Nmt"}, {"type": "WhitespaceSplit"}
PREPEND, ESCAPE = {"type": "Prepend", "prepend": "▁"}, replace("▁", String=" ")
# The normalizers, the pre-tokenizers, and whether they leave places to cut.
WORD_STAGES = {
    "BERT": ([BERT], [{"type": "BertPreTokenizer"}], True),
    "words": ([NFKC, NMT], [{"type": "Whitespace"}], True),
    "ALBERT": ([replace("!", String="''"), NFKC], [WORDS, metaspace()], True),
    "T5": ([NMT, NFKC, strip("right"), replace("▁", Regex=" {2,}")], [metaspace()], True),
    "first word": ([], [WORDS, metaspace("first")], True),
    "Llama 2": ([PREPEND, ESCAPE], [], True),
    "Gemma": ([ESCAPE], [], True),
    "Mistral": ([], [metaspace("first", split=False)], True),
    "left strip": ([strip("left")], [metaspace("never")], False),
    "prefix and words": ([PREPEND], [WORDS], False),
    "spaces replaced": ([replace("", String="b ")], [WORDS], False),
    "runs joined": ([replace("a", Regex=" {2,}")], [metaspace()], False),
    "one piece": ([], [], False),
}


@pytest.mark.parametrize("name", WORD_STAGES)
@pytest.mark.parametrize(
    ("token", "may_cross"),
    [
        (added("b a", rstrip=True), False),
        (added("ba", normalized=True), False),
        (added("b a", normalized=True), True),
        (added("ba", normalized=True, rstrip=True), True),
    ],
)
def test_stages_that_go_word_by_word(name, token, may_cross):
    normalizers, pre_tokenizers, has_places = WORD_STAGES[name]
    letters = "abя▁'!中\u0301"
    merges = [
        (left, right) for left in letters for right in letters if right != "▁" or left in "▁я"
    ]
    document = tokenizer_json(
        model={"vocab": vocab_of(merges, letters + "?"), "merges": merges, "unk_token": "?"},
        normalizer={"type": "Sequence", "normalizers": normalizers},
        pre_tokenizer=sequence(*pre_tokenizers),
        added_tokens=[token],
    )
    ours, reference = both(document)
    parts = [*letters, *"aabb      \n\x01´A#", "''", "ab a"]
    texts = random_texts(parts, 60, longest=40)
    count = count_exact_cuts(ours, lambda text: reference_ids(reference, text), texts)
    assert (count > 0) == (has_places and not may_cross)


def test_a_dropped_character_lets_a_merge_reach_across_a_space():
    model = {"vocab": {"a": 0, "▁": 1, "a▁": 2}, "merges": [["a", "▁"]]}
    ours, reference = both(tokenizer_json(model=model, normalizer=ESCAPE, pre_tokenizer=None))
    assert ours.encode("a? a") == reference_ids(reference, "a? a") == [2, 0]
    assert cuts(ours, "aaaa? aaaa") == []


def test_text_without_spaces_has_places(gpt2):
    assert cuts(gpt2, "日本語。中文") == [("日本語", "。中文")]
    assert cuts(gpt2, "a" * 100) == []


@pytest.mark.parametrize("name", [name for name in spm_models.SMALL if name.startswith("bpe")])
def test_sentencepiece_bpe(name):
    ours, reference = spm_models.both(name)
    texts = random_texts([*spm_models.TRICKY, *"abcd" * 8, *" " * 30], 100, longest=30)
    count = count_exact_cuts(ours, reference.encode, texts)
    assert (count > 0) == (ours._pool.description["why_no_boundary"] is None)
    assert count > 0 or name not in ("bpe: byte fallback", "bpe: whitespace kept")


@pytest.mark.download
def test_clip_and_unigram_say_why_they_are_never_cut(clip):
    for tok, reason in [(clip, "clean-up"), (spm_models.both("t5")[0], "score")]:
        assert cuts(tok, "one two.\nthree four") == []
        assert reason in tok._pool.description["why_no_boundary"]


@pytest.mark.download
@pytest.mark.parametrize(
    ("load", "marker"),
    [
        (lambda: isotok.load("gpt2"), "<|endoftext|>"),
        (lambda: isotok.load("clip"), "<|endoftext|>"),
        (lambda: isotok.load(hub_file("FacebookAI/roberta-base", "tokenizer.json")), "</s>"),
        (lambda: isotok.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct"), "<|im_end|>"),
        (lambda: isotok.load(spm_models.model_file("t5")), "</s>"),
        (lambda: isotok.load(spm_models.model_file("albert"), family="albert"), "[SEP]"),
        (lambda: isotok.load(spm_models.model_file("test_sentencepiece"), family="xlnet"), "</s>"),
    ],
)
def test_end_marker(load, marker):
    tok = load()
    assert tok.id_to_token(tok._pool.description["end_marker"]) == marker


def test_a_vocabulary_may_have_no_end_marker():
    assert both(tokenizer_json())[0]._pool.description["end_marker"] is None
