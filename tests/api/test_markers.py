"""What a tokenizer knows of its special tokens, reading only some, and adding ordinary ones."""

import pickle

import pytest

import isotok
from helpers.comparing import general_loop
from helpers.zoo import zoo

transformers = pytest.importorskip("transformers")

ROLES = ["bos", "eos", "pad", "unk", "mask"]
FAST = ["bert-base-uncased", "roberta-base", "llama2", "smollm2", "all-mpnet-base-v2", "qwen3"]
SLOW = ["flan-t5-small", "albert-base-v2"]
NEW = ["Gandalf", "<cat toy>", "the", "é🦊", "ing"]
TEXT = "Gandalf's gandalf, GANDALF <cat toy>ing other é🦊é the end"


@pytest.mark.parametrize("name", FAST + SLOW)
def test_roles_and_new_tokens_are_those_of_transformers(name):
    tok = isotok.load(zoo(name))
    theirs = transformers.AutoTokenizer.from_pretrained(zoo(name), use_fast=name in FAST)
    for role in ROLES:
        assert getattr(tok, f"{role}_id") == getattr(theirs, f"{role}_token_id"), role
    assert tok.max_length == (theirs.model_max_length if theirs.model_max_length < 1e9 else None)
    added = theirs.added_tokens_decoder.items()
    assert tok.special_tokens == {token.content: id_ for id_, token in added if token.special}

    # Llama 2 has "the" and "ing" without the space that an added word takes, and refuses them.
    new = [word for word in NEW if name != "llama2" or tok.token_to_id(word) is None]
    larger, size = pickle.loads(pickle.dumps(tok.with_tokens(new))), len(theirs)
    theirs.add_tokens(new)
    ids = theirs.encode(TEXT, add_special_tokens=False)
    assert larger.encode(TEXT) == ids
    assert larger.decode(ids, skip_special=True) != larger.decode(
        [id_ for id_ in ids if id_ < size]
    )
    assert (tok.vocab_size, larger.vocab_size) == (size, len(theirs))
    assert larger.special_tokens == tok.special_tokens


def test_the_shipped_vocabularies(gpt2, clip):
    def facts(tok):
        return [getattr(tok, f"{role}_id") for role in ROLES] + [tok.max_length]

    assert facts(gpt2) == [50256, 50256, None, None, None, None]
    assert facts(clip) == [49406, 49407, 0, None, None, 77]
    assert clip.special_tokens == {"<|startoftext|>": 49406, "<|endoftext|>": 49407}
    assert repr(clip) == (
        "<isotok.Tokenizer: CLIP BPE from clip.txt.gz, 49408 ids, 2 special, at most 77 in a row>"
    )
    assert repr(gpt2.encode_batch(["a" + " a" * 6, "", "a", "a"])) == (
        "<isotok.Batch of 4 texts and 9 ids: [[64, 257, 257, 257, 257, 257, ...], [], [64], ...]>"
    )


@pytest.mark.parametrize("allowed", [{"<x>"}, ["<y>", "<|endoftext|>"], frozenset(), "<x>", "all"])
def test_only_the_named_markers_are_read_as_in_tiktoken(gpt2, tiktoken, allowed):
    tok, text = gpt2.with_special_tokens(["<x>", "<y>"]), "a<x> <y>b<|endoftext|><x>"
    reference = type(tiktoken)(
        "more",
        pat_str=tiktoken._pat_str,
        mergeable_ranks=tiktoken._mergeable_ranks,
        special_tokens={"<|endoftext|>": 50256, "<x>": 50257, "<y>": 50258},
    )
    names = {"<x>": {"<x>"}, "all": "all"}[allowed] if isinstance(allowed, str) else set(allowed)
    ids = reference.encode(text, allowed_special=names, disallowed_special=())
    only = {"parse_special": allowed}
    assert tok.encode(text, **only) == tok.encode_with_offsets(text, **only)[0] == ids
    assert tok.encode_batch([text] * 2, **only).tolist() == [ids] * 2
    assert tok([text], [text], **only)["input_ids"].tolist() == [ids + ids]
    assert tok.count(text, **only) == len(tok.tokenize(text, **only)) == len(ids)
    assert tok.encode(text) == reference.encode_ordinary(text)


def test_clips_pattern_reads_only_the_named_markers(clip, plain_clip):
    want = [*plain_clip.encode("<|startoftext|> a"), 49407]
    for tok in [clip, general_loop(clip)]:
        assert (
            tok.encode("<|startoftext|> a <|endoftext|>", parse_special={"<|endoftext|>"}) == want
        )


def test_a_name_that_is_no_marker_is_refused(gpt2):
    with pytest.raises(isotok.InputError, match='"<x>" is not among the special_tokens'):
        gpt2.encode("a", parse_special={"<x>"})
    with pytest.raises(TypeError, match="parse_special must be a sequence of strings"):
        gpt2.encode("a", parse_special={50256})
