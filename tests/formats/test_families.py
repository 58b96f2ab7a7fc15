"""The SentencePiece families, against their slow classes in transformers."""

import json
import random
import re
from functools import cache

import numpy as np
import pytest

import isotok
from helpers.comparing import assert_same, withheld_ids
from helpers.corpora import CORPORA, corpus
from helpers.families import FAMILIES, load_files, model_bytes, trained, vocab_json, write_files
from helpers.hub import hub_file
from helpers.marks import FULL
from helpers.texts import sample
from helpers.zoo import zoo

sentencepiece = pytest.importorskip("sentencepiece")
transformers = pytest.importorskip("transformers")

pytestmark = [
    pytest.mark.filterwarnings("ignore:This sequence already has"),
    pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses"),
]

BYTES = "test_sentencepiece_with_bytefallback.model"
# Their slow classes join pieces, and so leave "<0x41>" in the text.
JOINERS = ["xlm_prophetnet", "xlm_roberta", "xlnet"]
HUB = {
    "t5": ("google-t5/t5-small", "spiece.model"),
    "xlm_roberta": ("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"),
    "albert": ("albert/albert-base-v2", "spiece.model"),
}

TEXTS = [
    "",
    " ",
    "Hello world, this is a test.",
    "  Two  spaces,\ta tab\nand a line ",
    "In 1999, 9,000 of 12, or x2, paid ²,٣, 5,",
    "``Café'' '''naïve``` e\u0301 İΣ ΟΔΟΣ ß ﬁ ｶﾞ \u1112\u1161\u11ab",
    "日本語🙂🙂 a🙂b \u200b\xa0\u3000\x1c\x85.",
    "I do n't know , it 's ' odd ' ! We 've , they 're ? I 'm .",
    "▁a▁▁b ▁",
    ">>fr<< a sentence",
    ">>xx<<b >>fr<< c",
    " >>fr<< <0x41> __fr__ <lang:de> fr_XX [unused1] <s> </s> <unk> <pad>",
]
WORDS = ["the", "Photo", "of", "É", "🙂", "12,", ".", "'s", "▁", ">>fr<<", "NEW", "new Word"]
GAPS = ["", "", " ", " ", "  ", "\n"]


def slow_class(family):
    return getattr(transformers, FAMILIES[family][0] + "Tokenizer")


def saved(slow, folder, **options):
    """Both tokenizers, from the folder that transformers writes."""
    slow.save_pretrained(folder / "saved")
    return isotok.load(folder / "saved", **options), type(slow).from_pretrained(folder / "saved")


def markers(slow):
    added = list(slow.added_tokens_encoder)
    return sorted({*added[:8], *added[-6:], *slow.all_special_tokens[:7]})


def texts_for(slow):
    """The fixed texts, each marker in three places, and seeded mixtures."""
    names, rng = markers(slow), random.Random(0)
    parts = [*names, *WORDS, slow.eos_token.upper(), slow.unk_token.lower()]
    mixed = ["".join(rng.choice(parts) + rng.choice(GAPS) for _ in range(5)) for _ in range(25)]
    return [*TEXTS, *(f"{name}a {name} b{name}" for name in names), *mixed]


def check_vocabulary(ours, slow):
    vocab = slow.get_vocab()
    assert {token: ours.token_to_id(token) for token in markers(slow)} == {
        token: slow.convert_tokens_to_ids(token) for token in markers(slow)
    }
    # M2M100's get_vocab leaves its languages out.
    assert ours.get_vocab() == {**vocab, **getattr(slow, "lang_token_to_id", {})}
    special = [
        id_ for id_ in slow.added_tokens_decoder if not ours.decode([id_], skip_special=True)
    ]
    assert set(special) == set(slow.all_special_ids)


def check_encoding(ours, slow):
    texts = texts_for(slow)
    expected = cache(slow.encode)
    flags = {"add_special": True, "parse_special": True}
    assert_same(lambda text: ours.encode(text, **flags), expected, texts)
    assert_same(lambda text: ours.encode_with_offsets(text, **flags)[0], expected, texts)
    assert_same(lambda text: ours.tokenize(text, parse_special=True), slow.tokenize, texts)
    # split_special_tokens splits ordinary added tokens too, and we never do.
    ordinary = set(slow.added_tokens_encoder) - set(slow.all_special_tokens)
    texts = [text for text in texts if not any(name.lower() in text.lower() for name in ordinary)]
    withheld = withheld_ids(ours)
    assert all(withheld.isdisjoint(ours.encode(text)) for text in texts)

    def split(text):
        return slow.convert_tokens_to_ids(slow.tokenize(text, split_special_tokens=True))

    assert_same(ours.encode, split, [text for text in texts if withheld.isdisjoint(split(text))])


def check_rows(ours, slow):
    texts = ["A photo of the sea, in 1999", "b", "", f"the end{slow.eos_token}"]
    pairs = ["Of", "a much longer second text than the first", "c", f"d{slow.eos_token}"]
    padding = {"padding": slow.pad_token is not None}
    for arguments, options in [
        ((texts,), {}),
        ((texts,), {"truncation": True, "max_length": 7}),
        ((texts, pairs), {}),
        ((texts, pairs), {"truncation": True, "max_length": 11}),
        ((texts, pairs), {"truncation": True, "max_length": 12, "padding_side": "left"}),
        (([texts[0]], [texts[0]]), {"truncation": True, "max_length": 9}),
        (([texts[0]], [texts[0]]), {"truncation": True, "max_length": 10}),
        ((texts[:1], ["a"]), {"truncation": "only_first", "max_length": 9}),
        ((["a"], texts[:1]), {"truncation": "only_second", "max_length": 9}),
    ]:
        batches = (
            [arguments]
            if slow.pad_token
            else [[[text] for text in row] for row in zip(*arguments, strict=True)]
        )
        for batch in batches:
            rows = ours(*batch, parse_special=True, **padding, **options)
            expected = dict(slow(*batch, **padding, **options))
            assert {name: np.asarray(array).tolist() for name, array in rows.items()} == expected, (
                options
            )


def streamed(ours, ids, skip):
    stream = ours.decode_stream(skip_special=skip)
    return "".join(map(stream.step, ids)) + stream.flush()


def check_decoding(ours, slow, without_bytes=False):
    rng, vocab = random.Random(0), slow.get_vocab()
    pool = [*rng.sample(sorted(vocab), 25), *markers(slow), *(["▁"] * 4 if "▁" in vocab else [])]
    rows = [slow.encode(text) for text in TEXTS]
    rows += [slow.convert_tokens_to_ids(rng.choices(pool, k=5)) for _ in range(30)]
    if without_bytes:
        is_byte = re.compile("<0x..>").fullmatch
        rows = [[id_ for id_ in ids if not is_byte(ours.id_to_token(id_))] for ids in rows]
    words = set(slow.added_tokens_encoder) - set(slow.all_special_tokens)

    def assert_same_text(text, expected, tokens):
        """The spaces around an added word differ on purpose, and have their own tests."""
        has_word = not words.isdisjoint(tokens)
        assert text == expected or (has_word and text.replace(" ", "") == expected.replace(" ", ""))

    def check_joining(tokens):
        expected = slow.convert_tokens_to_string([*tokens])
        assert_same_text(ours.convert_tokens_to_string(tokens), expected, tokens)

    for ids in filter(None, rows):
        tokens = slow.convert_ids_to_tokens(ids)
        check_joining(tokens)
        for skip in (False, True):
            text = ours.decode(ids, skip_special=skip)
            assert_same_text(text, slow.decode(ids, skip_special_tokens=skip), tokens)
            assert streamed(ours, ids, skip) == text, tokens
    everything = [id_ for ids in rows for id_ in ids]
    for skip in (False, True):
        text = ours.decode(everything, skip_special=skip)
        assert streamed(ours, everything, skip) == text
        # Each byte that is part of no character is one U+FFFD in the text.
        raw = ours.decode_bytes(everything, skip_special=skip).decode(errors="surrogateescape")
        assert re.sub("[\udc80-\udcff]", "\ufffd", raw) == text
    for text in TEXTS[2:]:
        tokens = slow.tokenize(text)
        if not (without_bytes and any(map(is_byte, tokens))):
            check_joining(tokens)


def check(ours, slow, **decoding):
    check_vocabulary(ours, slow)
    check_encoding(ours, slow)
    check_rows(ours, slow)
    check_decoding(ours, slow, **decoding)


@pytest.mark.parametrize("family", FAMILIES)
def test_files_and_a_family(family, tmp_path):
    files = write_files(tmp_path, family)
    check(load_files(files, family), slow_class(family)(**files))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_saved_folder_with_byte_fallback(family, tmp_path):
    # Pegasus puts tokens of its own in place of the first two pieces.
    files = write_files(tmp_path, family, "t5_bytes" if family == "pegasus" else BYTES)
    slow = slow_class(family)(**files)
    check(*saved(slow, tmp_path), without_bytes=family in JOINERS)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_saved_folder_with_added_tokens_and_clean_up(family, tmp_path):
    slow = slow_class(family)(**write_files(tmp_path, family), clean_up_tokenization_spaces=True)
    if family == "m2m_100":
        # As in the released models. Otherwise transformers gives out the languages' ids again.
        slow.add_special_tokens({"additional_special_tokens": [*slow.lang_token_to_id]})
    slow.add_tokens(["NEW", "new Word", "the", transformers.AddedToken("<l>", lstrip=True)])
    more = ["<X>", transformers.AddedToken("<r>", rstrip=True)]
    slow.add_special_tokens({"additional_special_tokens": [*slow.additional_special_tokens, *more]})
    check(*saved(slow, tmp_path))


@pytest.mark.parametrize(
    ("family", "model", "options"),
    [
        ("albert", None, {"do_lower_case": False}),
        ("albert", None, {"keep_accents": True}),
        ("albert", "verbatim", {}),
        ("albert", "verbatim", {"remove_space": False}),
        ("deberta_v2", None, {"do_lower_case": True}),
        ("deberta_v2", None, {"split_by_punct": True}),
        ("deberta_v2", "verbatim", {"split_by_punct": True, "do_lower_case": True}),
        ("gemma", None, {"add_bos_token": False, "add_eos_token": True}),
        ("llama", None, {"legacy": False}),
        ("llama", None, {"legacy": False, "add_prefix_space": False}),
        ("llama", None, {"add_eos_token": True}),
        ("llama", BYTES, {"legacy": False, "add_bos_token": False}),
        ("m2m_100", None, {"src_lang": "zu", "tgt_lang": "fr"}),
        ("marian", "verbatim", {}),
        ("mbart50", "test_sentencepiece_bpe.model", {"src_lang": "sl_SI", "tgt_lang": "ro_RO"}),
        ("reformer", "test_sentencepiece_no_bos.model", {}),
        ("speech_to_text", None, {"do_lower_case": True}),
        ("t5", None, {"legacy": False}),
        ("t5", "verbatim", {"legacy": False, "extra_ids": 3}),
        ("t5", "verbatim", {"extra_ids": 3}),
        ("t5", "test_sentencepiece.model", {"extra_ids": 0}),
        ("xlm_roberta", "verbatim", {}),
        ("xlm_roberta", "test_ja_model.model", {}),
        ("xlnet", None, {"do_lower_case": True, "keep_accents": True}),
        ("xlnet", "verbatim", {"remove_space": False}),
    ],
    ids=str,
)
def test_options(family, model, options, tmp_path):
    files = write_files(tmp_path, family, model)
    slow = slow_class(family)(**files, **options)
    check(load_files(files, family, **options), slow)
    check_encoding(*saved(slow, tmp_path))


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("albert", {"padding_side": "left", "truncation_side": "left"}),
        ("big_bird", {"sep_token": "<SEP>", "mask_token": "<MASK>"}),
        ("m2m_100", {"language_codes": "wmt21", "src_lang": "ha"}),
        ("m2m_100", {"additional_special_tokens": ["__af__", "__am__"], "src_lang": "am"}),
        ("reformer", {"pad_token": "<pad>"}),
        ("speech_to_text", {"lang_codes": "mustc"}),
        ("speech_to_text", {"lang_codes": "mustc", "tgt_lang": "de", "do_upper_case": True}),
        ("t5", {"legacy": False, "add_prefix_space": False, "extra_ids": 2}),
        ("t5", {"legacy": False, "add_prefix_space": None, "extra_ids": 2}),
        ("t5", {"add_prefix_space": False, "extra_ids": 2}),
        ("xlnet", {"padding_side": "right", "additional_special_tokens": ["<eod>", "<eox>"]}),
    ],
    ids=str,
)
def test_settings_in_a_folder(family, settings, tmp_path):
    check(*saved(slow_class(family)(**write_files(tmp_path, family), **settings), tmp_path))


@pytest.mark.parametrize("family", ["albert", "llama", "t5", "xlm_roberta", "xlnet"])
def test_with_special_tokens(family, tmp_path):
    slow = slow_class(family)(**(files := write_files(tmp_path, family)))
    slow.add_special_tokens({"additional_special_tokens": ["<x>"]}, False)
    ours = load_files(files, family).with_special_tokens(["<x>"])
    ids = ours.encode("this is <x> a test", parse_special=True)
    assert ours.decode(ids) == slow.decode(ids)
    check_encoding(ours, slow)
    check_decoding(ours, slow)


@pytest.mark.parametrize("family", ["llama", "t5"])
@pytest.mark.parametrize("prefix", [False, True])
def test_a_leading_space_goes_only_before_a_special_token(family, prefix, tmp_path):
    files = write_files(tmp_path, family, "verbatim")
    slow = slow_class(family)(**files, legacy=False, add_prefix_space=prefix)
    slow.add_tokens(["NEW"])
    ours, slow = saved(slow, tmp_path)
    texts = ["NEW a", " NEW", "</s>a", " </s>", "  </s>", "a</s> </s>", " ", "▁"]
    assert_same(lambda text: ours.tokenize(text, parse_special=True), slow.tokenize, texts)


@pytest.mark.parametrize("model", ["llama2-meta", "mistral-v3-spm"])
@pytest.mark.parametrize("legacy", [False, True])
def test_published_llama_models(model, legacy):
    path = zoo(model) / "tokenizer.model"
    ours = isotok.load(path, family="llama", legacy=legacy)
    slow = transformers.LlamaTokenizer(str(path), legacy=legacy)
    check(ours, slow)
    for name in CORPORA:
        texts = sample(corpus(name), 2000 if FULL else 20)
        assert_same(
            lambda text: ours.encode(text, add_special=True, parse_special=True), slow.encode, texts
        )


@pytest.mark.parametrize("family", FAMILIES)
def test_an_older_folder(family, tmp_path):
    """Only the model's type and special_tokens_map.json, as most models on the hub have."""
    slow = slow_class(family)(**write_files(tmp_path, family))
    slow.save_pretrained(folder := tmp_path / "saved")
    (folder / "tokenizer_config.json").unlink()
    (folder / "added_tokens.json").unlink(missing_ok=True)
    model_type = family.replace("_", "-") if family.startswith(("bert", "deb", "xlm")) else family
    (folder / "config.json").write_text(json.dumps({"model_type": model_type}))
    ours = isotok.load(folder)
    slow = type(slow).from_pretrained(folder)
    check_vocabulary(ours, slow)
    check_encoding(ours, slow)


@pytest.mark.parametrize("family", [family for family in FAMILIES if family != "m2m_100"])
def test_an_older_folder_with_added_tokens(family, tmp_path):
    """Before transformers 4.34, only added_tokens.json listed them, without their flags."""
    slow = slow_class(family)(**write_files(tmp_path, family))
    slow.add_tokens(["newword", "<new>"])
    slow.save_pretrained(folder := tmp_path / "saved")
    config = json.loads((folder / "tokenizer_config.json").read_bytes())
    del config["added_tokens_decoder"]
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    ours, slow = isotok.load(folder), type(slow).from_pretrained(folder)
    check_vocabulary(ours, slow)
    check_encoding(ours, slow)


FIXED_ROLES = [("camembert", role) for role in ["pad_token", "unk_token"]]
FIXED_ROLES += [("pegasus", role) for role in ["pad_token", "eos_token", "mask_token"]]


@pytest.mark.parametrize(("family", "role"), FIXED_ROLES)
def test_a_role_with_a_fixed_id_goes_to_an_added_token(family, role, tmp_path):
    slow = slow_class(family)(**write_files(tmp_path, family))
    text = f"a {getattr(slow, role)} [NEW] 🙂 b"
    slow.add_special_tokens({role: "[NEW]"})
    ours, slow = saved(slow, tmp_path)
    assert ours.encode(text, add_special=True, parse_special=True) == slow.encode(text)
    assert ours.pad_id == slow.pad_token_id


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        *((family, {role: "[NEW]"}) for family, role in FIXED_ROLES),
        ("camembert", {"pad_token": "</s>"}),
        ("pegasus", {"mask_token": "</s>"}),
        ("pegasus", {"pad_token": "</s>", "unk_token": "<pad>"}),
    ],
    ids=str,
)
def test_another_token_at_a_fixed_id_is_refused(family, settings):
    files = {"spiece.model": trained(FAMILIES[family][1])}
    files["tokenizer_config.json"] = json.dumps(settings).encode()
    with pytest.raises(isotok.VocabularyError, match=f"has a fixed id in {family}"):
        isotok.load(files, family=family)


@pytest.mark.parametrize(
    ("family", "options"),
    [("m2m_100", {"tgt_lang": "fr"}), ("mbart50", {"tgt_lang": "ro_RO"}), ("marian", {})],
)
def test_the_target_side(family, options, tmp_path):
    files = write_files(tmp_path, family)
    slow = slow_class(family)(**files, **options)
    from_folder = saved(slow, tmp_path, side="target")[0]
    for ours in (load_files(files, family, side="target", **options), from_folder):
        assert_same(
            lambda text, ours=ours: ours.encode(text, add_special=True, parse_special=True),
            lambda text: slow(text_target=[text])["input_ids"][0],
            texts_for(slow),
        )
    check_decoding(from_folder, slow)


@pytest.mark.parametrize("family", ["m2m_100", "mbart50"])
def test_every_language(family, tmp_path):
    files = write_files(tmp_path, family)
    for code, id_ in slow_class(family)(**files).lang_code_to_id.items():
        assert load_files(files, family, src_lang=code).encode("", add_special=True)[0] == id_


def test_marian_with_separate_vocabularies(tmp_path):
    files = write_files(tmp_path, "marian")
    target_vocab = tmp_path / "target_vocab.json"
    target_vocab.write_bytes(vocab_json(["</s>", "<unk>", "<pad>"], trained("target")))
    slow = slow_class("marian")(**files, target_vocab_file=str(target_vocab), separate_vocabs=True)
    source, slow = saved(slow, tmp_path)
    target = isotok.load(tmp_path / "saved", side="target")
    check_encoding(source, slow)
    for text in TEXTS:
        ids = slow(text_target=[text])["input_ids"][0]
        assert target.encode(text, add_special=True, parse_special=True) == ids
        assert target.decode(ids) == slow.decode(ids)
    # The slow class would read these ids in the target's vocabulary.
    assert source.decode(source.encode("Photo in the sea")) == "Photo in the sea"


@pytest.mark.download
@pytest.mark.parametrize(
    ("family", "options"), [*((family, {}) for family in HUB), ("t5", {"legacy": False})], ids=str
)
def test_from_pretrained(family, options):
    repo, model = HUB[family]
    hub_file(repo, model)
    ours = isotok.from_pretrained(repo, **options)
    slow = slow_class(family).from_pretrained(repo, **options)
    check(ours, slow)
    assert_same(
        lambda text: ours.encode(text, add_special=True, parse_special=True),
        slow.encode,
        corpus("captions")[:500],
    )


def test_an_older_folder_has_its_added_tokens_only_in_the_tokenizer_json(tmp_path):
    slow = slow_class("t5")(**write_files(tmp_path, "t5"), legacy=False, extra_ids=2)
    slow.save_pretrained(folder := tmp_path / "saved")
    fast = transformers.T5TokenizerFast.from_pretrained(folder)
    fast.add_tokens(transformers.AddedToken("NEW", rstrip=True))
    fast.backend_tokenizer.save(str(folder / "tokenizer.json"))
    config = {"tokenizer_class": "T5Tokenizer", "legacy": False, "extra_ids": 2}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    check(isotok.load(folder), type(slow).from_pretrained(folder))
    assert isotok.load(folder).token_to_id("NEW") == 402


@pytest.mark.parametrize(
    ("model_type", "family"),
    [
        *((name, "t5") for name in ["mt5", "umt5", "longt5", "switch_transformers"]),
        *((name, "albert") for name in ["nystromformer", "yoso"]),
        *((name, "xlm_roberta") for name in ["xlm-roberta-xl", "xmod"]),
        ("pegasus_x", "pegasus"),
    ],
)
def test_model_types_that_share_a_class(model_type, family, tmp_path):
    slow = slow_class(family)(**write_files(tmp_path, family))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": model_type}))
    assert isotok.load(tmp_path).encode(TEXTS[2], add_special=True) == slow.encode(TEXTS[2])


def test_marian_truncates_at_512_by_default(tmp_path):
    files, texts = write_files(tmp_path, "marian"), ["a b " * 400]
    expected = slow_class("marian")(**files)(texts, truncation=True)["input_ids"]
    assert load_files(files, "marian")(texts, truncation=True)["input_ids"].tolist() == expected


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ("t5", {"src_lang": "en"}, "src_lang does not apply to the family t5"),
        ("mbart50", {"src_lang": "en"}, "the languages are ar_AR"),
        ("m2m_100", {"side": "target"}, "needs tgt_lang"),
        ("marian", {"side": "both"}, "side"),
        ("t5", {"extra_ids": -1}, "extra_ids"),
        ("t5", {"legacy": "no"}, "legacy"),
    ],
)
def test_bad_options(family, options, message, tmp_path):
    with pytest.raises(isotok.IsotokError, match=message):
        load_files(write_files(tmp_path, family), family, **options)


@pytest.mark.parametrize(
    ("family", "message"), [("marian", "target.spm"), ("m2m_100", "vocab.json"), ("t6", "t5")]
)
def test_a_family_that_does_not_fit(family, message):
    with pytest.raises(isotok.IsotokError, match=message):
        isotok.load(trained("usual"), family=family)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokenizer_config.json", {"tokenizer_class": "NovelTokenizer"}, '"NovelTokenizer" is not'),
        ("added_tokens.json", {"<x>": "7"}, 'added_tokens.json: "<x>": its id must be'),
    ],
)
def test_a_refused_configuration_is_quoted_as_written(name, content, message):
    config = {"config.json": b'{"model_type": "t5"}', name: json.dumps(content).encode()}
    with pytest.raises(isotok.VocabularyError, match=message):
        isotok.load({"spiece.model": trained("usual"), **config})


@pytest.mark.parametrize("family", JOINERS)
def test_byte_pieces_are_decoded_where_transformers_joins_them(family):
    ours = isotok.load(model_bytes(BYTES), family=family)
    assert "<0xF0>" in ours.tokenize("a 🙂 b")
    assert ours.decode(ours.encode("a 🙂 b")) == "a 🙂 b"


@pytest.mark.parametrize("family", ["albert", "t5", "xlm_roberta"])
def test_a_lone_surrogate_is_a_replacement_character(family):
    ours = isotok.load(trained("verbatim"), family=family)
    assert ours.tokenize("a\ud800b") == ours.tokenize("a\ufffdb") == [*ours.tokenize("a"), "�", "b"]


def test_a_stream_holds_back_a_run_that_may_gain_a_space():
    ours = isotok.load(trained("albert"), family="albert")
    ids = ours.encode("[CLS] the photo", parse_special=True)
    for skip, early in [(False, "[CLS]"), (True, "the photo")]:
        assert "".join(map(ours.decode_stream(skip_special=skip).step, ids)) == early


def test_a_model_with_a_denormalizer_streams_a_run_when_it_ends(tmp_path):
    (rules := tmp_path / "rules.tsv").write_text("74 68 65\t54 48 45\n")
    (model := tmp_path / "any.model").write_bytes(
        trained("t5", denormalization_rule_tsv=str(rules))
    )
    ours, slow = isotok.load(model, family="t5"), slow_class("t5")(str(model))
    ids, stream = slow.encode("the photo"), ours.decode_stream()
    assert "".join(map(stream.step, ids[:-1])) == ""
    assert stream.step(ids[-1]) == slow.decode(ids) == "THE photo</s>"
    assert stream.flush() == ""


def test_a_token_marked_special_is_special_even_if_no_list_names_it(tmp_path):
    names = ["<s>NOTUSED", "</s>NOTUSED"]
    files = write_files(tmp_path, "camembert")
    ours, slow = saved(slow_class("camembert")(**files, additional_special_tokens=names), tmp_path)
    check_encoding(ours, slow)
    assert slow.added_tokens_decoder[4].special
    assert ours.decode([4], skip_special=True) == ""


def test_no_family_has_control_pieces_as_special_tokens_and_no_template():
    ours = isotok.load(trained("usual"))
    ids = sentencepiece.SentencePieceProcessor(model_proto=trained("usual")).encode("a")
    assert ours.encode("a", add_special=True) == ids
    assert ours.encode("<s>a</s>", parse_special=True) == [1, *ids, 2]
