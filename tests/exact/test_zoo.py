"""Every published tokenizer.json of the zoo, against `tokenizers`."""

import base64
import pickle
import random

import pytest

import isotok
from helpers.comparing import assert_same, general_loop, withheld_ids
from helpers.conformance import hard_cases
from helpers.corpora import CORPORA, corpus
from helpers.marks import FULL
from helpers.texts import sample, within_promise, without_surrogates
from helpers.zoo import MAIN_MODELS, zoo

tokenizers = pytest.importorskip("tokenizers")

# One of each kind. The others differ from these in little but their vocabularies.
KINDS = ["albert-base-v2", "bert-base-uncased", "chatglm3", "deepseek-v3", "flan-t5-small"]
KINDS += ["gemma2", "llama2", "mistral-v0.1", "modernbert", "xlm-roberta-base"]
WITHOUT_JSON = ["bert-base-ner", "llama4-tiktoken", "mistral-v3-spm"]
MODELS = [name for name in MAIN_MODELS if name not in WITHOUT_JSON] if FULL else KINDS


def texts_for(reference):
    rows = hard_cases()
    hard = sorted({without_surrogates(row["text"]) for row in rows})
    names = [token.content for token in reference.get_added_tokens_decoder().values()]
    rng, parts = random.Random(0), [*names[:8], *names[-4:], *" \n▁a>É", "  ", " </", "word"]
    mixed = ["".join(rng.choices(parts, k=6)) for _ in range(200)]
    corpora = [corpus(name) if FULL else sample(corpus(name), 25) for name in CORPORA]
    return list(filter(within_promise, hard + mixed)), [text for texts in corpora for text in texts]


@pytest.mark.parametrize("name", MODELS)
def test_a_published_file(name):
    path = zoo(name) / "tokenizer.json"
    ours, reference = isotok.load(path), tokenizers.Tokenizer.from_file(str(path))
    reference.no_truncation()
    reference.no_padding()
    assert ours.get_vocab() == reference.get_vocab()
    hard, corpora = texts_for(reference)
    way = {"add_special": True, "parse_special": True}

    def results(text):
        ids, offsets = ours.encode_with_offsets(text, **way)
        assert ours.encode(text, **way) == ids
        return ids, offsets, ours.tokenize(text, **way), decoded(ours.decode, ids, "skip_special")

    def expected(text):
        encoding = reference.encode(text)
        texts = decoded(reference.decode, encoding.ids, "skip_special_tokens")
        return encoding.ids, encoding.offsets, encoding.tokens, texts

    def decoded(decode, ids, skip):
        # CLIP's "</w>" is a space here, as in transformers.
        return [decode(ids, **{skip: on}).replace("</w>", " ") for on in (False, True)]

    assert_same(results, expected, hard + sample(corpora, 300))

    reference.encode_special_tokens = True
    texts = hard + corpora
    wanted = [row.ids for row in reference.encode_batch_fast(texts, add_special_tokens=False)]
    rows, withheld = pickle.loads(pickle.dumps(ours)).encode_batch(texts), withheld_ids(ours)
    unknown = ours.id_to_token(ours.unk_id).lower() if ours.unk_id is not None else None
    for text, ids, theirs in zip(texts, rows.tolist(), wanted, strict=True):
        finds_marker = not withheld.isdisjoint(theirs) or (unknown and unknown in text.lower())
        assert withheld.isdisjoint(ids) if finds_marker else ids == theirs
    assert_same(general_loop(ours).encode, ours.encode, hard + sample(corpora, 100))
    for ids in sample(wanted, 60, longest=200):
        stream = ours.decode_stream()
        assert "".join(map(stream.step, ids)) + stream.flush() == ours.decode(ids)


LLAMA4 = (
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


@pytest.mark.parametrize("pattern", [LLAMA4, r"\p{N}{1,2}|\p{Han}|[^\s\p{N}]++|\s+$|\s"])
def test_ranks_with_a_regular_expression(pattern):
    tiktoken = pytest.importorskip("tiktoken")
    path = zoo("llama4-tiktoken") / "tokenizer.model"
    lines = (line.split() for line in path.read_bytes().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
    reference = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    texts = [text for name in CORPORA for text in sample(corpus(name), 2000 if FULL else 25)]
    assert_same(isotok.load(path, pattern=pattern).encode, reference.encode_ordinary, texts)
