"""Version 2.0 of tokenizer.json against `tokenizers` 1.0: published files, random lists of stages,
random patterns, and each stage that reads Unicode's tables on every character."""

import json
import random
from collections import Counter

import pytest

import isotok
from helpers import tokenizers_1 as reference
from helpers.comparing import EVERY_WAY, general_loop, withheld_ids
from helpers.conformance import hard_cases
from helpers.corpora import CORPORA, corpus
from helpers.marks import FULL, needs_unicode_14
from helpers.random_patterns import PUBLISHED, PUBLISHED_PARTS, random_regex
from helpers.random_stages import PARTS, charsmap
from helpers.random_version_2 import convertible, native, regex
from helpers.splitters import PATTERNS
from helpers.texts import (
    assigned_characters,
    random_texts,
    sample,
    within_promise,
    without_surrogates,
)
from helpers.tiny import LETTERS, added
from helpers.tokenizers_1 import ask
from helpers.zoo import MAIN_MODELS, MORE_MODELS, zoo

tokenizers = pytest.importorskip("tokenizers")
pytest.importorskip("sentencepiece")

BOTH = {"add_special": True, "parse_special": True}
# One for each way in which the conversion takes stages apart.
KINDS = ["albert-base-v2", "bert-base-uncased", "clip", "falcon", "mistral-v0.1", "smollm2"]
WITHOUT_JSON = ["bert-base-ner", "llama4-tiktoken", "mistral-v3-spm"]
MODELS = [name for name in MAIN_MODELS + MORE_MODELS if name not in WITHOUT_JSON]


def assert_equal(inputs, ours, expected):
    assert not isinstance(expected, Exception), expected
    wrong = [row for row in zip(inputs, ours, expected, strict=True) if row[1] != row[2]]
    assert not wrong, f"{len(wrong)} differ, as {min(wrong, key=lambda row: len(row[0]))!a:.900}"


def check_ids(ours, file, texts, ways):
    withheld = withheld_ids(ours)
    unknown = "\0\0" if ours.unk_id is None else ours.id_to_token(ours.unk_id).lower()
    for way in ways:
        rows = ours.encode_batch(texts, **way).tolist()
        expected = ask(reference.encode, file, texts, **way)
        if not way["parse_special"]:
            # The reference's model may find a marker among its own tokens, and ours may not.
            assert all(map(withheld.isdisjoint, ours.encode_batch(texts).tolist()))
            for at, ids in enumerate(ask(reference.encode, file, texts)):
                if not withheld.isdisjoint(ids) or unknown in texts[at].lower():
                    expected[at] = rows[at]
        assert_equal(texts, rows, expected)


def check_decoding(ours, file, lists):
    """Two deliberate differences have their own tests: broken byte tokens, and added words."""
    document = json.loads(file)
    is_word = (it for it in document["added_tokens"] if it["normalized"] or not it["special"])
    words = {ours.token_to_id(token["content"]) for token in is_word}
    lists = [[id_ for id_ in ids if id_ not in words] for ids in lists]
    for skip in (False, True):
        texts = [ours.decode(ids, skip_special=skip) for ids in lists]
        expected = ask(reference.decode, file, lists, skip)
        for at, text in enumerate(expected):
            if text is None or ("\ufffd" in text and "ByteFallback" in str(document["decoder"])):
                expected[at] = texts[at]
            elif ours._pool.description["model"] == "CLIP BPE":
                expected[at] = text.replace("</w>", " ")
        assert_equal(lists, texts, expected)


def check_pairs(ours, file, firsts, seconds):
    """Without padding or truncation, one pair at a time."""
    bare = json.dumps(json.loads(file) | {"padding": None, "truncation": None})
    pairs = list(zip(firsts, seconds, strict=True))
    for pair, ids, types in zip(pairs, *ask(reference.rows, bare, pairs), strict=True):
        row = ours([pair[0]], [pair[1]], parse_special=True, padding=False, truncation=False)
        assert row["input_ids"][0].tolist() == ids
        assert "token_type_ids" not in row or row["token_type_ids"][0].tolist() == types


def stages_of(file):
    """The normalizers and pre-tokenizers of version 1.0, flat and as `tokenizers` 0.22 has them."""

    def flat(stage):
        if stage and stage["type"] == "Sequence":
            inner = stage.get("normalizers") or stage.get("pretokenizers") or []
            return [each for one in inner for each in flat(one)]
        return [stage | {"trim_offsets": None}] if stage else []

    document = json.loads(file)
    stages = {key: document[key] for key in ["normalizer", "pre_tokenizer"]}
    model = {"type": "WordLevel", "vocab": {}, "unk_token": "?"}
    parsed = tokenizers.Tokenizer.from_str(json.dumps(stages | {"model": model}))
    return [flat(json.loads(parsed.to_str())[key]) for key in stages]


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS if FULL else KINDS)
def test_a_published_file(name, tmp_path):
    original = (zoo(name) / "tokenizer.json").read_text()
    file = ask(reference.convert, original)
    assert file.startswith('{"version":"2.0"')
    ours = isotok.load(file.encode())
    # 1.0.1 lists an added token that is not spelled in bytes under its bytes' letters, so "  " as
    # "ĠĠ", which another token may be named too. The names are the file's, as 0.22 has them.
    assert ours.get_vocab() == tokenizers.Tokenizer.from_str(original).get_vocab()

    names = [token["content"] for token in json.loads(file)["added_tokens"]]
    parts = [*names[:8], *names[-4:], *" \n▁a>É㋿⹃", "  ", " </", "word"]
    hard = sorted({without_surrogates(row["text"]) for row in hard_cases()})
    texts = list(filter(within_promise, hard)) + random_texts(parts, 200, longest=6)
    texts += [text for name in CORPORA for text in sample(corpus(name), 100 if FULL else 10)]
    check_ids(ours, file, texts, EVERY_WAY[::3])
    check_decoding(ours, file, ours.encode_batch(texts, **BOTH).tolist())
    check_pairs(ours, file, ["a cat", ""], ["sat down", "b"])

    # The planner sees the stages of version 1.0, and so picks the same loop. Falcon splits after
    # its ByteLevel, which the conversion turns into other stages.
    ours.save(tmp_path)
    if name != "falcon":
        assert stages_of((tmp_path / "tokenizer.json").read_text()) == stages_of(original)


def check_saved(ours, texts, folder):
    """`tokenizers` 0.22 reads the saved file, and agrees unless isotok.json says `lossy`."""
    ours.save(folder)
    rows = ours.encode_batch(texts, **BOTH).tolist()
    assert isotok.load(folder).encode_batch(texts, **BOTH).tolist() == rows
    document = json.loads((folder / "tokenizer.json").read_text())
    if json.loads((folder / "isotok.json").read_text())["lossy"]:
        # It may panic as it normalizes an added token, after a `Replace` that matches nothing.
        tokenizers.Tokenizer.from_str(json.dumps(document | {"added_tokens": []}))
    else:
        saved = tokenizers.Tokenizer.from_str(json.dumps(document))
        assert_equal(texts, rows, [saved.encode(text).ids for text in texts])
    alone = isotok.load(folder / "tokenizer.json")
    assert [alone.decode(ids) for ids in rows] == [ours.decode(ids) for ids in rows]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["converted", "native"])
@pytest.mark.parametrize("batch", range(30 if FULL else 2))
def test_random_stages(kind, batch, tmp_path):
    outcomes = Counter()
    for seed in range(50 * batch, 50 * batch + 50):
        rng = random.Random(seed)
        file = json.dumps((convertible if kind == "converted" else native)(rng), ensure_ascii=False)
        file = ask(reference.convert, file) if kind == "converted" else file
        if isinstance(file, Exception) or isinstance(ask(reference.vocab, file), Exception):
            outcomes["refused by the reference"] += 1
            continue
        if "Metaspace" in str(json.loads(file)["pre_tokenizer"]):
            # Of two, it converts only the first, and forgets that one when it loads the result.
            with pytest.raises(isotok.VocabularyError, match="Metaspace"):
                isotok.load(file.encode())
            continue
        print(seed, file.replace(charsmap(), "..."))
        ours = isotok.load(file.encode())
        parts = [*PARTS, *"㋿⹃\u1df6"]
        texts = ["".join(rng.choices(parts, k=rng.randint(0, 9))) for _ in range(40)]
        check_ids(ours, file, texts, EVERY_WAY[::3])
        rows = ours.encode_batch(texts, **BOTH).tolist()
        assert general_loop(ours).encode_batch(texts, **BOTH).tolist() == rows
        assert [ours.encode_with_offsets(text, **BOTH)[0] for text in texts] == rows
        check_decoding(ours, file, [[*ids, rng.randrange(ours.vocab_size)] for ids in rows])
        check_pairs(ours, file, texts[:2], texts[2:4])
        check_saved(ours, texts, tmp_path / str(seed))
        outcomes["compared"] += 1
    assert outcomes["compared"] > 15, outcomes


def showing(**stages):
    """Each byte is a token, and the last of a piece another, so the ids show every piece."""
    names = [*LETTERS, *(f"{letter}$" for letter in LETTERS)]
    vocab = {name: id_ for id_, name in enumerate(names)}
    model = {"type": "BPE", "vocab": vocab, "merges": [], "end_of_word_suffix": "$"}
    return json.dumps({"version": "2.0", "model": model | {"byte_level": True}, **stages})


def with_pattern(source, syntax):
    pattern = regex(source, syntax)
    return [
        showing(pre_tokenizer={"type": "Split", "pattern": pattern}),
        showing(normalizer={"type": "Replace", "pattern": pattern, "content": "<>"}),
    ]


def check_file(file, texts):
    ours = isotok.load(file.encode()).encode_batch(texts).tolist()
    assert_equal(texts, ours, ask(reference.encode, file, texts))


@pytest.mark.parametrize("syntax", ["oniguruma", "fancy_regex"])
def test_published_patterns(syntax):
    texts = random_texts(PUBLISHED_PARTS, 1000 if FULL else 100, longest=12)
    for source in [*PUBLISHED, *PATTERNS.values()]:
        print(source)
        for file in with_pattern(source, syntax)[: 1 + FULL]:
            check_file(file, texts)


@pytest.mark.slow
@pytest.mark.parametrize("syntax", ["oniguruma", "fancy_regex"])
def test_random_patterns(syntax):
    rng, texts, compared = random.Random(0), random_texts([*"aaabbAB1é  \n"], 40), 0
    for _ in range(count := 1500 if FULL else 80):
        source = random_regex(rng)
        files = with_pattern(source, syntax)
        try:
            isotok.load(files[0].encode())
        except (isotok.VocabularyError, isotok.LimitError):
            continue
        if not isinstance(ask(reference.vocab, files[0]), Exception):
            print(source)
            for file in files:
                check_file(file, texts)
            compared += 1
    assert compared > count / 2


BERT = {"clean_text": True, "handle_chinese_chars": True, "lowercase": True, "strip_accents": None}
NORMALIZERS = ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents"]
PRE_TOKENIZERS = ["BertPreTokenizer", "Whitespace", "UnicodeScripts", "Digits"]
STAGES = {
    **{kind: {"normalizer": {"type": kind}} for kind in NORMALIZERS},
    **{kind: {"pre_tokenizer": {"type": kind}} for kind in PRE_TOKENIZERS},
    **{
        f"Punctuation, {how}": {"pre_tokenizer": {"type": "Punctuation", "behavior": how}}
        for how in ["Removed", "Contiguous"]
    },
    "Bert": {"normalizer": {"type": "BertNormalizer", **BERT}},
    "single_word": {"added_tokens": [added("a", single_word=True, control=False)]},
}


@needs_unicode_14
@pytest.mark.parametrize("name", STAGES)
def test_every_character(name):
    characters = [char for char in assigned_characters() if char < "\U000f0002"]
    # Ideographs, syllables and private characters are alike among themselves.
    alike = [("\u3401", "\u4db0"), ("\u4e01", "\u9fa0"), ("\uac80", "\uf8f0")]
    alike += [("\U00020001", "\U0002f700"), ("\U00030001", "\U00031340")]
    characters = [char for char in characters if not any(a < char < b for a, b in alike)]
    # Marks around each character show its combining class, and what it composes with.
    around = "e\u0345{0}\u0323{0}a{0} " if "normalizer" in STAGES[name] else " a{0}日{0}."
    lines = (characters[at : at + 50] for at in range(0, len(characters), 50))
    texts = ["".join(map(around.format, line)) for line in lines]
    # Unicode 13 has the one pair that composes, and that Unicode 9 lacks.
    check_file(showing(**STAGES[name]), [*texts, "\U00011935\U00011930"])
