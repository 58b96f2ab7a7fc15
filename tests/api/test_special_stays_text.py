"""Without `parse_special`, no text gives a special token's id, though the model may have it."""

import json
import random

import pytest

import isotok
from helpers.comparing import general_loop
from helpers.marks import FULL
from helpers.random_stages import PARTS, like_llama, random_tokenizer
from helpers.spm_models import train
from helpers.tiny import added, load_json, tokenizer_json
from helpers.zoo import zoo, zoo_names

SOME = ["xlm-roberta-base", "flan-t5-small", "albert-base-v2", "xlnet-base-cased", "mistral-nemo"]
# NFKC makes ASCII of these.
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def assert_no_special_id(tok, texts):
    """The unknown token is how a model says that it cannot spell something."""
    special = set(tok.special_tokens.values()) - {tok.unk_id}
    rows = tok.encode_batch(texts).tolist()
    for text, ids in zip(texts, rows, strict=True):
        assert not special & set(ids), text
        assert tok.encode(text) == tok.encode_with_offsets(text)[0] == ids, text


def texts_with(names):
    shapes = ["{0}", "was {0}5{0} now", "a{0}b {0} ", "\n{0}\n"]
    spelled = [*names, *(name.translate(WIDE) for name in names)]
    return [shape.format(name) for name in spelled for shape in shapes]


@pytest.mark.slow
@pytest.mark.parametrize("name", zoo_names() if FULL else SOME)
def test_published_models(name):
    files = [*zoo(name).glob("tokenizer.json"), *zoo(name).glob("*.model")]
    for source in [zoo(name), *files]:
        tok = isotok.load(source)
        assert_no_special_id(tok, texts_with([*tok.special_tokens, "<s>"]))


@pytest.mark.parametrize(
    ("name", "model", "family"),
    [
        ("xlm-roberta-base", "sentencepiece.bpe.model", "xlm_roberta"),
        ("flan-t5-small", "spiece.model", "t5"),
    ],
)
def test_a_tokenizer_json_spells_a_marker_as_its_model_file_does(name, model, family):
    # SentencePiece itself never finds a control piece in a text.
    reference = isotok.load(zoo(name) / model, family=family)
    tok = isotok.load(zoo(name) / "tokenizer.json")
    for text in ["was <s>5</s> now", "<pad>", "a＜/s＞b"]:
        assert tok.encode(text) == reference.encode(text)


@pytest.mark.parametrize("seed", range(1000 if FULL else 60))
def test_random_models(seed):
    rng = random.Random(seed)
    document = random_tokenizer(rng) if seed % 4 else like_llama(rng)
    vocab = document["model"]["vocab"]
    names = [token if isinstance(token, str) else token[0] for token in vocab]
    # Merges make these, and the other models have them as words.
    words = [name for name in names if len(name.strip("#</w>")) > 1 and "<0x" not in name]
    chosen = ["<s>", "</s>", *rng.sample(words, min(len(words), 8))]
    document["added_tokens"] = [
        added(name, special=True, single_word=rng.random() < 0.3) for name in dict.fromkeys(chosen)
    ]
    tok = load_json(document)
    parts = [*PARTS, *(name.strip("#").removesuffix("</w>") for name in chosen * 8)]
    texts = ["".join(rng.choices(parts, k=rng.randint(1, 6))) for _ in range(40)]
    assert_no_special_id(tok, texts)
    general = general_loop(tok)
    for text in texts:
        # The cache must not carry a word's ids from one of these calls to the other.
        assert tok.encode(text, parse_special=True) == general.encode(text, parse_special=True)
        assert tok.encode(text) == general.encode(text)


def test_only_the_special_token_of_a_bpe_is_taken_apart():
    merges = [("a", "b"), ("ab", "c"), ("abc", "d")]
    tok = load_json(tokenizer_json(merges, added_tokens=[added("abc", special=True)]))
    assert tok.tokenize("abcd abc") == ["abcd", "Ġ", "a", "b", "c"]
    assert tok.encode_with_offsets("abc")[1] == [(0, 1), (1, 2), (2, 3)]


def test_a_word_that_is_made_a_marker_stays_text(gpt2):
    tok = gpt2.with_special_tokens(["Hello"])
    assert tok.decode(tok.encode("Hello world"), skip_special=True) == "Hello world"
    assert tok.encode("Hello world", parse_special=True) == gpt2.encode("Hello world")


@pytest.mark.parametrize("algorithm", ["unigram", "bpe"])
def test_a_user_defined_or_normal_piece_that_is_special(algorithm):
    tok = isotok.load(train(model_type=algorithm, user_defined_symbols=["<turn>"]))
    longest = max((name for name in tok.get_vocab() if name.isalpha()), key=len)
    marked = tok.with_special_tokens(["<turn>", longest])
    assert marked.vocab_size == tok.vocab_size
    assert_no_special_id(marked, texts_with(["<turn>", longest]))
    assert marked.decode(marked.encode(f"a{longest}"), skip_special=True) == f"a{longest}"


def test_a_corpus_has_its_end_marker_only_at_the_end(tmp_path):
    tok = isotok.load(zoo("xlm-roberta-base") / "tokenizer.json")
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "was <s>5</s> now"}))
    [ids] = isotok.tokenize_corpus(tok, [tmp_path / "a.jsonl"], tmp_path / "out")
    assert ids.tolist().index(tok.eos_id) == len(ids) - 1
