"""The classes of transformers that encode or decode in a way of their own, beside their twins."""

import json
import operator
import pickle
import random

import pytest

import isotok
from helpers.auto_tokenizers import (
    IS_4,
    AutoTokenizer,
    load_both,
    same,
    tiny_folder,
    transformers,
)
from helpers.families import trained, write_files
from helpers.outside import shared

pytestmark = pytest.mark.slow

MARKERS = ["<s>", "</s>", "<unk>", "<pad>", "<mask>"]


def ids_of(*arguments, **options):
    return lambda tok: dict(tok(*arguments, **options))


def with_copies(tokenizers, folder):
    """The pair, and then pairs in which ours has been through a pickle and a saved folder."""
    tok, reference = tokenizers
    tok.save_pretrained(folder)
    return [
        tokenizers,
        (pickle.loads(pickle.dumps(tok)), reference),
        (load_both(folder)[0], reference),
        (tok, load_both(folder)[1]),
    ]


def test_seamless_m4t(tmp_path):
    languages = ["__eng__", "__fra__", "__deu__"]
    folder = tiny_folder(tmp_path, "SeamlessM4TTokenizer", [*MARKERS, *languages])
    tokenizers = load_both(folder, src_lang="deu")
    # Version 5 would split any text in its own way, so there is none.
    assert dict(same(tokenizers, ids_of("", text_target="")))["input_ids"][0] == 263
    same(tokenizers, ids_of([""], text_target=[""], src_lang="fra", tgt_lang="__eng__"))
    assert same(tokenizers, lambda tok: [tok.src_lang, tok.tgt_lang]) == ["__fra__", "__eng__"]
    same(tokenizers, lambda tok: tok._build_translation_inputs("", "np", "eng", "deu"))
    assert tokenizers[0].tokenize("a", "bc") == ["a", "b", "c"]
    with pytest.raises(isotok.InputError, match="src_lang"):
        tokenizers[0]("", src_lang="xx")


def slow_folder(folder, family, class_name, **options):
    folder.mkdir()
    files = write_files(folder, family)
    getattr(transformers, class_name)(**files, **options).save_pretrained(folder / "model")
    return folder / "model"


def test_m2m_100(tmp_path):
    tokenizers = load_both(slow_folder(tmp_path / "m", "m2m_100", "M2M100Tokenizer"))
    assert same(tokenizers, lambda tok: tok.src_lang) == "en"
    for tok in tokenizers:
        tok.src_lang, tok.tgt_lang = "de", "fr"
    for pair in with_copies(tokenizers, tmp_path / "saved")[:3]:
        same(pair, ids_of("A dog", text_target="A cat"))
    same(
        tokenizers, lambda tok: [tok.get_lang_id("fr"), tok.get_lang_token("fr"), tok.prefix_tokens]
    )
    same(tokenizers, lambda tok: tok.lang_code_to_id)
    same(tokenizers, lambda tok: tok._build_translation_inputs("A dog", "en", "de"))


def test_marian_decodes_with_the_targets_vocabulary(tmp_path):
    files = write_files(tmp_path, "marian")
    tokens = list(json.loads((tmp_path / "vocab.json").read_bytes()))
    other = {token: id_ for id_, token in enumerate(tokens[:3] + tokens[:2:-1])}
    (tmp_path / "other.json").write_text(json.dumps(other))
    options = {"target_vocab_file": str(tmp_path / "other.json"), "separate_vocabs": True}
    transformers.MarianTokenizer(**files, **options).save_pretrained(tmp_path / "model")
    tokenizers = load_both(tmp_path / "model")
    labels = dict(same(tokenizers, ids_of("a dog", text_target="a cat")))["labels"]
    assert same(tokenizers, lambda tok: tok.decode(labels, skip_special_tokens=True)) == "a cat"
    same(tokenizers, lambda tok: tok.convert_ids_to_tokens(labels))


def test_a_slow_class_without_spaces_around_added_tokens(tmp_path):
    folder = slow_folder(tmp_path / "b", "bert_generation", "BertGenerationTokenizer")
    tokenizers = load_both(folder)
    same(tokenizers, lambda tok: tok.add_tokens("<new>"))
    word, new = tokenizers[1].encode("a"), tokenizers[1].convert_tokens_to_ids("<new>")
    ids = [*word, new, *word]
    # Version 5 adds no spaces, so it has none to leave out.
    if IS_4:
        decode = operator.methodcaller("decode", ids, spaces_between_special_tokens=False)
        assert same(tokenizers, decode) == "a<new>a"
    tokenizers[0].save_pretrained(tmp_path / "saved")
    assert same(load_both(tmp_path / "saved"), lambda tok: tok.encode("<new>"))[-1] == new
    with pytest.raises(isotok.InputError, match=r"no tokenizer\.json"):
        tokenizers[0].backend_tokenizer.to_str()


def test_byt5(tmp_path):
    transformers.ByT5Tokenizer().save_pretrained(tmp_path / "model")
    tokenizers, chance = load_both(tmp_path / "model"), random.Random(0)
    texts = ["é 日 <extra_id_3> x</s>", "Ġ\n"]
    same(tokenizers, lambda tok: [len(tok), tok.vocab_size, tok.get_vocab(), tok.all_special_ids])
    same(tokenizers, lambda tok: tok.convert_tokens_to_ids([" ", "ÿ", "<pad>", "no token"]))
    same(tokenizers, lambda tok: tok.convert_tokens_to_string(tok.tokenize(texts[0])))
    assert same(tokenizers, lambda tok: tok.tokenize("é ")) == ["Ã", "©", " "]
    for pair in with_copies(tokenizers, tmp_path / "saved"):
        same(pair, ids_of(texts, text_target=texts[::-1], padding=True))
    for skips in [False, True] * 20:
        ids = chance.choices(range(270), k=12)
        same(tokenizers, operator.methodcaller("decode", ids, skip_special_tokens=skips))
    assert tokenizers[0].decode([-100, 3 + ord("a")]) == "a"


def test_clip_decodes_without_a_last_space():
    tokenizers = load_both(shared("vocabularies/transformers-clip"))
    ids = tokenizers[1].encode("Two owls")
    same(tokenizers, lambda tok: tok.decode(ids))
    assert same(tokenizers, lambda tok: tok.decode(ids, skip_special_tokens=True)) == "two owls"


def test_codegen_truncates(tmp_path):
    tokenizers = load_both(tiny_folder(tmp_path, "CodeGenTokenizer", ["<|endoftext|>"]))
    ids = tokenizers[1].encode("a\n#b")
    assert same(tokenizers, lambda tok: tok.decode(ids, truncate_before_pattern=["^#"])) == "a\n"


def test_parakeet_merges_repeats(tmp_path):
    name = "ParakeetTokenizerFast" if IS_4 else "ParakeetTokenizer"
    tokenizers = load_both(tiny_folder(tmp_path, name, ["<pad>"], pad_token="<pad>"))
    ids = tokenizers[1].encode("aa<pad>abb")
    assert same(tokenizers, lambda tok: tok.decode(ids)) == "aab"


def test_t5s_sentinels(tmp_path):
    (tmp_path / "spiece.model").write_bytes(trained("t5"))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "T5Tokenizer"}')
    tok = AutoTokenizer.from_pretrained(tmp_path, extra_ids=2)
    # Version 5's method fails on an attribute that it has renamed.
    sentinels = tok.get_sentinel_tokens() if IS_4 else tok.extra_special_tokens
    assert sorted(sentinels) == ["<extra_id_0>", "<extra_id_1>"]


def test_code_llama_refuses_to_fill_in(tmp_path):
    markers = [*MARKERS, "▁<PRE>", "▁<MID>", "▁<SUF>", "▁<EOT>"]
    tok = AutoTokenizer.from_pretrained(tiny_folder(tmp_path, "CodeLlamaTokenizer", markers))
    assert (tok.encode(""), tok.prefix_id, tok.eot_id) == ([256], 261, 264)
    with pytest.raises(TypeError, match="<FILL_ME>"):
        tok("a<FILL_ME>b")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("LayoutLMv3", "boxes"),
        ("MarkupLM", "XPaths"),
        ("Luke", "entities"),
        ("Phobert", "Python code"),
        ("Siglip", "Python code"),
    ],
)
def test_a_class_whose_rows_the_core_cannot_make(name, reason, tmp_path):
    with pytest.raises(isotok.VocabularyError, match=reason):
        AutoTokenizer.from_pretrained(tiny_folder(tmp_path, f"{name}Tokenizer", MARKERS))
