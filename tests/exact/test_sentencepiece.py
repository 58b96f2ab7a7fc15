"""Without a family, ids, pieces and decoded text are sentencepiece's."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.comparing import assert_same
from helpers.conformance import hard_cases
from helpers.corpora import CORPORA, corpus
from helpers.marks import FULL
from helpers.spm_models import (
    ALGORITHMS,
    BYTES,
    CONTROL,
    MODELS,
    NORMAL,
    PUBLISHED,
    UNKNOWN,
    UNUSED,
    USER_DEFINED,
    ModelProto,
    both,
    build,
    id_lists,
    load_both,
    model_file,
    streamed,
    texts,
)

fewer = settings(max_examples=settings().max_examples // 8)


def assert_agree(tok, reference, text):
    ids, pieces = reference.encode(text), reference.encode(text, out_type=str)
    assert tok.encode(text) == tok.encode_with_offsets(text)[0] == ids
    assert tok.tokenize(text) == pieces
    assert tok.normalize(text) == reference.normalize(text)
    assert tok.decode(ids) == reference.decode(ids)
    assert tok.convert_tokens_to_string(pieces) == reference.decode_pieces(pieces)


def sample(texts, size):
    """Texts from all over a corpus, of about `size` characters together."""
    texts = [text[: size // 4] for text in texts]
    return texts[:: 1 + sum(map(len, texts)) // size]


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("corpus_name", CORPORA)
def test_corpora(name, corpus_name):
    tok, reference = both(name)
    some = sample(corpus(corpus_name), 200_000 if FULL else 20_000)
    documents = corpus(corpus_name)[:: 1 if FULL else 10] if FULL or name in PUBLISHED else some
    lines = [line for text in documents for line in text.split("\n")]
    for batch in [documents] if lines == documents else [documents, lines]:
        ours, theirs = tok.encode_batch(batch, threads=1), reference.encode(batch, num_threads=1)
        if wrong := [text for text, a, b in zip(batch, ours, theirs, strict=True) if list(a) != b]:
            assert_same(tok.encode, reference.encode, wrong[:1])
            pytest.fail("only the batch differs")
    for text in some:
        assert_agree(tok, reference, text)


@pytest.mark.download
@pytest.mark.parametrize("name", PUBLISHED)
def test_hard_cases(name):
    rows = hard_cases(name)
    assert rows
    assert [both(name)[0].encode(row["text"]) for row in rows] == [row["ids"] for row in rows]


@pytest.mark.parametrize("name", MODELS)
def test_every_models_hard_cases(name):
    for row in hard_cases():
        if row["tokenizer"] in PUBLISHED:
            assert_agree(*both(name), row["text"])


@pytest.mark.parametrize("name", MODELS)
def test_vocabulary(name):
    tok, reference = both(name)
    assert tok.vocab_size == len(reference)
    assert tok.get_vocab() == {reference.id_to_piece(id_): id_ for id_ in range(len(reference))}


@pytest.mark.parametrize("name", MODELS)
@fewer
@given(text=texts, data=st.data())
def test_any_text_and_any_ids(name, text, data):
    tok, reference = both(name)
    assert_agree(tok, reference, text)
    ids = data.draw(id_lists(reference))
    assert tok.decode(ids) == "".join(streamed(tok, ids)) == reference.decode(ids)
    pieces = reference.id_to_piece(ids)
    pieces.insert(
        data.draw(st.integers(0, len(ids))), data.draw(st.sampled_from(["▁☃x", "<0xe2>", ""]))
    )
    assert tok.convert_tokens_to_string(pieces) == reference.decode_pieces(pieces)


@pytest.mark.download
@pytest.mark.parametrize("name", ["t5", "albert", "unigram: near-ties", "unigram: spanning spaces"])
def test_near_ties_in_a_text_that_resets_the_score(name):
    tok, reference = both(name)
    rng = random.Random(6)
    words = " ".join(corpus("english"))[:3000].split() + [c * n for c in "0.-=a" for n in range(12)]
    text = " ".join(rng.choices(words, k=40_000))
    ids = reference.encode(text)
    assert sum(map(reference.get_score, ids)) < -300_000
    # The second time, the words are in the cache.
    assert tok.encode(text) == tok.encode(text) == ids


def test_near_ties_depend_on_the_text_before():
    tok, reference = both("unigram: near-ties")
    words = " ".join(corpus("english"))[:50_000].split()
    apart = [id_ for word in words for id_ in reference.encode(word)]
    assert tok.encode(" ".join(words)) == reference.encode(" ".join(words)) != apart


def random_model(rng, algorithm):
    """Few letters, so that pieces of every type overlap and scores tie."""
    letters = rng.choice(["ab▁", "ab▁ é", "a世▁x", "a.▁é"])
    names = {"".join(rng.choices(letters, k=rng.randint(1, 4))) for _ in range(rng.randint(1, 30))}
    if rng.random() < 0.5:
        names = {name[0] + name[1:].replace("▁", "").replace(" ", "") for name in names}
    kinds = [NORMAL] * 8 + rng.sample([USER_DEFINED, CONTROL, UNUSED] * 2, rng.randint(0, 3))
    scale = rng.choice([-1, -1, -0.1, -3000.7, -60_000, 900.1])
    pieces = [(name, scale * rng.randint(0, 5), rng.choice(kinds)) for name in sorted(names)]
    pieces += [("z", -1, NORMAL), (rng.choice(["<unk>", "▁<unk>", "y"]), 0, UNKNOWN)]
    rng.shuffle(pieces)
    fallback, suffix, *flags = (rng.random() < odds for odds in (0.2, 0.2, 0.6, 0.6, 0.8))
    trainer = {"byte_fallback": fallback, "treat_whitespace_as_suffix": suffix}
    trainer |= {"model_type": algorithm, "unk_surface": rng.choice([" ⁇ ", "", "▁"])}
    options = ["add_dummy_prefix", "remove_extra_whitespaces", "escape_whitespaces"]
    normalizer = dict(zip(options, flags, strict=True))
    if rng.random() < 0.4:
        rules = ModelProto.FromString(model_file("bpe: own charsmap")).normalizer_spec
        normalizer["precompiled_charsmap"] = rules.precompiled_charsmap
    return build(pieces + BYTES * fallback, trainer, normalizer), letters + "  cqyz\t"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_random_models(algorithm):
    for seed in range(settings().max_examples):
        rng = random.Random(seed)
        file, letters = random_model(rng, ALGORITHMS[algorithm])
        tok, reference = load_both(file)
        for size in [1, 2, 3, 5, 8, 20, 300]:
            assert_agree(tok, reference, "".join(rng.choices(letters, k=size)))
            ids = rng.choices(range(len(reference)), k=min(size, 40))
            assert tok.decode(ids) == "".join(streamed(tok, ids)) == reference.decode(ids)
