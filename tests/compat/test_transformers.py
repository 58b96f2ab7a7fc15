"""isotok's AutoTokenizer beside that of the installed transformers, call by call."""

import copy
import itertools
import json
import operator
import pickle

import pytest

import isotok
from helpers.auto_tokenizers import (
    BERT,
    CHAT,
    IS_4,
    ROBERTA,
    T5,
    TEXTS,
    both,
    fresh,
    load_both,
    plain,
    same,
)
from helpers.comparing import assert_same
from helpers.corpora import corpus
from helpers.marks import FULL
from helpers.processes import run_python
from helpers.zoo import zoo

transformers = pytest.importorskip("transformers")
from isotok.compat.transformers import AutoTokenizer  # noqa: E402

pytestmark = pytest.mark.download

MODELS = [BERT, ROBERTA, T5, CHAT]
PAIRS = ["Short", "An answer that goes on for quite a few more words than that", "x y", "z"]
EVERYTHING = {
    "return_token_type_ids": True,
    "return_special_tokens_mask": True,
    "return_offsets_mapping": True,
    "return_length": True,
}


@pytest.mark.parametrize("name", MODELS)
def test_attributes(name):
    tok, reference = both(name)
    assert isinstance(tok, type(reference))
    assert type(tok).__name__ == type(reference).__name__
    for fact in """name_or_path vocab_size model_max_length model_input_names padding_side is_fast
        truncation_side special_tokens_map all_special_ids chat_template
        clean_up_tokenization_spaces max_len_single_sentence max_len_sentences_pair""".split():  # noqa: SIM905
        assert getattr(tok, fact) == getattr(reference, fact), fact
    assert len(tok) == len(reference)
    # Version 5 gives RoBERTa's mask other flags.
    if IS_4 or name != ROBERTA:
        assert tok.added_tokens_decoder == reference.added_tokens_decoder
    assert tok.get_vocab() == reference.get_vocab()
    assert tok.get_added_vocab() == reference.get_added_vocab()


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("pairs", [None, PAIRS], ids=["texts", "pairs"])
def test_padding_and_truncation(name, pairs):
    tokenizers = fresh(name)
    for side, padding, truncation, length, multiple, markers in itertools.product(
        ["right", "left"],
        [False, True, "max_length"],
        [False, True],
        [8, 20],
        [None, 4],
        [True, False],
    ):
        for tokenizer in tokenizers:
            tokenizer.padding_side = tokenizer.truncation_side = side
        options = {
            "padding": padding,
            "truncation": truncation,
            "max_length": length if truncation or padding == "max_length" else None,
            "pad_to_multiple_of": multiple,
            "add_special_tokens": markers,
        }
        same(tokenizers, lambda tok, options=options: tok(TEXTS, pairs, **options))
        same(tokenizers, lambda tok, options=options: tok(TEXTS, pairs, **options, **EVERYTHING))


@pytest.mark.parametrize("name", [BERT, ROBERTA])
@pytest.mark.parametrize("side", ["right", "left"])
def test_overflow(name, side):
    tokenizers = fresh(name)
    for tokenizer in tokenizers:
        tokenizer.truncation_side = side
    long, short = [TEXTS[0], PAIRS[1]], ["Why?", "Who"]
    for texts, truncation in [
        ((TEXTS,), True),
        ((TEXTS[0],), True),
        ((short, long), "only_second"),
        ((long, short), "only_first"),
        ((long, long[::-1]), "longest_first"),
    ]:
        for stride, padding in [(0, False), (2, "max_length")]:
            options = {"truncation": truncation, "max_length": 12, "padding": padding, **EVERYTHING}
            got, wanted = (
                tok(*texts, stride=stride, return_overflowing_tokens=True, **options)
                for tok in tokenizers
            )
            assert plain(got) == plain(wanted)
            assert got.word_ids(1) == wanted.word_ids(1)
    with pytest.raises(ValueError, match="too short"):
        tokenizers[0](long, short, truncation="only_second", max_length=8)
    with pytest.raises(ValueError, match="stride must be less than the 6"):
        tokenizers[0](long, truncation=True, max_length=8, stride=6, return_overflowing_tokens=True)


@pytest.mark.parametrize("max_length", range(1, 9))
def test_rows_that_are_too_short_for_their_markers_or_stay_too_long(max_length):
    tokenizers, texts = both(BERT), ["one two three four five", "six"]
    for pairs, side in itertools.product([None, ["a b c", "d e"]], ["left", "right"]):
        for truncation, padding in itertools.product([True, False], [False, True, "max_length"]):
            options = {"truncation": truncation, "padding": padding, "padding_side": side}
            options["return_overflowing_tokens"] = truncation and max_length > 4
            same(
                tokenizers,
                operator.methodcaller("__call__", texts, pairs, max_length=max_length, **options),
            )


@pytest.mark.parametrize("name", MODELS)
def test_the_forms_of_input_and_output(name):
    pytest.importorskip("torch")
    tokenizers = both(name)
    for call in [
        lambda tok: tok(TEXTS[0]),
        lambda tok: tok(TEXTS[0], PAIRS[0], **EVERYTHING),
        lambda tok: tok(TEXTS[0], ""),
        lambda tok: tok(TEXTS[0], return_tensors="np", **EVERYTHING),
        lambda tok: tok(TEXTS[0], max_length=5),
        lambda tok: tok(list(zip(TEXTS, PAIRS, strict=True))),
        lambda tok: tok(TEXTS, padding=True, return_tensors="pt", **EVERYTHING),
        lambda tok: tok(TEXTS, text_target=PAIRS, padding=True, padding_side="left"),
        lambda tok: tok(text_target=PAIRS, return_attention_mask=False),
        lambda tok: tok([*TEXTS[:3], "a [SEP] b <mask> <|im_end|>"], split_special_tokens=True),
        lambda tok: tok("many words " * 600),
        lambda tok: tok("many words " * 600, truncation=True),
        lambda tok: tok.encode(TEXTS[3], PAIRS[0]),
        lambda tok: tok.encode(TEXTS[0], add_special_tokens=False, return_tensors="pt"),
        lambda tok: tok.tokenize(TEXTS[0]),
        lambda tok: tok.tokenize(TEXTS[0], PAIRS[0], add_special_tokens=True),
        lambda tok: tok.pad([tok(text) for text in TEXTS], return_tensors="pt"),
        lambda tok: tok.get_special_tokens_mask(tok.encode("a"), already_has_special_tokens=True),
    ]:
        same(tokenizers, call)
    assert isinstance(tokenizers[0]("a"), transformers.BatchEncoding)
    with pytest.raises(ValueError, match="activate truncation and/or padding"):
        tokenizers[0](TEXTS, return_tensors="pt")


@pytest.mark.parametrize("name", MODELS)
def test_whole_documents(name):
    tok, reference = both(name)
    # Version 5 rebuilds these: SmolLM2 without the stage that splits digits, and T5 with scores
    # that differ in the last bit, which breaks ties in another way. The file has 4.57.6's ids.
    if not IS_4 and name in (CHAT, T5):
        reference = transformers.PreTrainedTokenizerFast(
            tokenizer_file=transformers.utils.cached_file(name, "tokenizer.json"),
            model_input_names=reference.model_input_names,
        )
    assert_same(
        lambda text: plain(tok(text, verbose=False)),
        lambda text: plain(reference(text, verbose=False)),
        corpus("multilingual")[:: 1 if FULL else 200],
    )


def alignment(batch):
    facts = [batch.n_sequences]
    for row, ids in enumerate(batch["input_ids"]):
        facts += [batch.tokens(row), batch.word_ids(row), batch.sequence_ids(row)]
        facts += [batch[row].offsets, batch[row].special_tokens_mask, batch[row].type_ids]
        for token in range(len(ids)):
            facts += [batch.token_to_chars(row, token), batch.token_to_word(row, token)]
            facts += [batch.token_to_sequence(row, token)]
        for sequence, place in itertools.product(range(batch.n_sequences), range(30)):
            facts += [batch.char_to_token(row, place, sequence)]
            facts += [batch.char_to_word(row, place, sequence)]
            if span := batch.word_to_tokens(row, place, sequence):
                facts += [span, batch.word_to_chars(row, place, sequence)]
    return facts


@pytest.mark.parametrize("name", MODELS)
def test_tokens_words_and_characters(name):
    texts = [TEXTS[0], TEXTS[2]]
    # Without a post-processor, `tokenizers` counts the padding as a part of the text.
    same(both(name), lambda tok: alignment(tok(texts, padding=name != CHAT)))
    same(both(name), lambda tok: alignment(tok(texts, PAIRS[:2], truncation=True, max_length=20)))


@pytest.mark.parametrize(("name", "options"), [(BERT, {}), (ROBERTA, {"add_prefix_space": True})])
def test_words(name, options):
    tokenizers = load_both(name, **options)
    words = [["Unbelievably", "New York", "!"], ["x"]]
    same(tokenizers, lambda tok: tok(words[0], is_split_into_words=True, **EVERYTHING))
    same(tokenizers, lambda tok: alignment(tok(words, words[::-1], is_split_into_words=True)))


def test_a_result_keeps_its_texts_and_pickles_without_the_vocabulary():
    tok, reference = both(BERT)
    texts = [TEXTS[0]]
    batch = tok(texts)
    texts[0] = "changed"
    packed = pickle.dumps(batch)
    assert len(packed) < 5000
    assert pickle.loads(packed).word_ids() == reference(TEXTS[0]).word_ids()


@pytest.mark.parametrize("name", MODELS)
def test_decoding_and_converting(name):
    pytest.importorskip("torch")
    tokenizers = both(name)
    rows = tokenizers[1]([*TEXTS, "a . b , it 's"], padding=True, return_tensors="pt")["input_ids"]
    for skip, clean in itertools.product([False, True], [None, False, True]):
        options = {"skip_special_tokens": skip, "clean_up_tokenization_spaces": clean}
        same(tokenizers, lambda tok, options=options: tok.batch_decode(rows, **options))
    for call in [
        lambda tok: tok.decode(rows[0]),
        lambda tok: tok.decode(rows[0][3]),
        lambda tok: tok.decode([]),
        lambda tok: tok.decode([200, len(tok) + 5, 300]),
        lambda tok: tok.convert_ids_to_tokens(rows[2], skip_special_tokens=True),
        lambda tok: tok.convert_ids_to_tokens(200),
        lambda tok: tok.convert_tokens_to_ids(["a", "no such token", tok.pad_token]),
        lambda tok: tok.convert_tokens_to_string(tok.tokenize(TEXTS[0])),
    ]:
        same(tokenizers, call)


@pytest.mark.parametrize("name", MODELS)
def test_the_template_around_ids(name):
    tok, reference = both(name)
    first, second = (reference.encode(text, add_special_tokens=False) for text in PAIRS[:2])
    wanted = reference(*PAIRS[:2], **EVERYTHING)
    assert tok.build_inputs_with_special_tokens(first, second) == wanted["input_ids"]
    assert tok.create_token_type_ids_from_sequences(first, second) == wanted["token_type_ids"]
    assert tok.get_special_tokens_mask(first, second) == wanted["special_tokens_mask"]


def extend(tok):
    stripping = transformers.AddedToken("<strip>", lstrip=True, rstrip=True)
    counts = [tok.add_tokens(["newword", stripping, "newword"]), tok.add_tokens("newword")]
    counts += [tok.add_special_tokens({"pad_token": "<p>", "additional_special_tokens": ["<e>"]})]
    tok.padding_side, tok.model_max_length = "left", 40
    return counts


def state(tok):
    batch = tok(["a NewWord  <strip> b<e>", "newword"], padding=True)
    texts = tok.batch_decode(batch["input_ids"], skip_special_tokens=True)
    # For T5, transformers loses the space before an added word.
    texts = [text.replace(" <strip>", "<strip>") for text in texts]
    return len(tok), tok.pad_token_id, tok.model_max_length, plain(batch), texts


@pytest.mark.parametrize("name", MODELS)
def test_changes_survive_copies_pickles_and_saving(name, tmp_path):
    tok, reference = tokenizers = fresh(name)
    same(tokenizers, extend)
    wanted = same(tokenizers, state)
    assert len(both(name)[0]) == len(both(name)[1]) < len(tok)
    assert state(pickle.loads(pickle.dumps(tok))) == state(copy.deepcopy(tok)) == wanted

    tok.save_pretrained(tmp_path / "ours")
    reference.save_pretrained(tmp_path / "theirs")
    wanted = state(transformers.AutoTokenizer.from_pretrained(tmp_path / "theirs"))
    for saved in [
        *load_both(tmp_path / "ours"),
        AutoTokenizer.from_pretrained(tmp_path / "theirs"),
    ]:
        assert state(saved) == wanted
        assert type(saved).__name__ == type(reference).__name__
        assert saved.chat_template == reference.chat_template


def test_a_pad_is_asked_for_and_can_be_set():
    tokenizers = load_both("openai-community/gpt2")
    for tok in tokenizers:
        with pytest.raises(ValueError, match="does not have a padding token"):
            tok(TEXTS, padding=True)
        tok.pad_token = tok.eos_token
    same(tokenizers, lambda tok: tok(TEXTS, padding=True))


def test_arguments_override_the_files():
    options = {"do_lower_case": False, "pad_token": "<new>", "padding_side": "left"}
    tokenizers = load_both(BERT, model_max_length=6, **options)
    same(tokenizers, lambda tok: tok(["Hello hello", TEXTS[0]], padding=True, truncation=True))


def test_llamas_markers_can_be_set_and_saved(tmp_path):
    tok, reference = tokenizers = load_both(zoo("llama2"))
    for tokenizer in tokenizers:
        tokenizer.add_bos_token, tokenizer.add_eos_token = True, True
    ids = same(tokenizers, lambda tok: tok.encode("Hello world"))
    assert ids[-1] == reference.eos_token_id
    tok.save_pretrained(tmp_path)
    assert same(load_both(tmp_path), lambda tok: tok.encode("Hello world")) == ids


def test_an_argument_that_is_not_implemented_is_named():
    tok = both(BERT)[0]
    for name, call in {
        "max_tokens": lambda: AutoTokenizer.from_pretrained(BERT, max_tokens=5),
        "boxes": lambda: tok("a", boxes=[[0, 0, 1, 1]]),
        "entities": lambda: tok(["a"], entities=[]),
        "output_offsets": lambda: tok.decode([1], output_offsets=True),
    }.items():
        with pytest.raises(TypeError, match=name):
            call()


def test_none_is_no_text():
    for tok in both(BERT):
        with pytest.raises(TypeError if IS_4 else ValueError):
            tok.encode(None)


def test_a_list_given_to_encode():
    tokenizers = both(BERT)
    same(tokenizers, lambda tok: tok.encode(PAIRS[:2]))
    same(tokenizers, lambda tok: tok.encode([["a", "b"], ["c"]], is_split_into_words=True))
    # Version 5 takes a batch here.
    if IS_4:
        same(tokenizers, lambda tok: tok.encode_plus(tuple(PAIRS[:2]), **EVERYTHING))
        for tok, texts in itertools.product(tokenizers, [PAIRS, PAIRS[:1], [7, 8]]):
            with pytest.raises(TypeError):
                tok.encode(texts)


def test_a_processor_makes_an_assistants_mask():
    class Processor(transformers.ProcessorMixin):
        attributes = ("tokenizer",)
        tokenizer_class = "AutoTokenizer"

        def __init__(self, tokenizer, chat_template=None):
            super().__init__(tokenizer, chat_template=chat_template)

    template = "a {% generation %}b{% endgeneration %} c"
    chat = [[{"role": "user", "content": [{"type": "text", "text": ""}]}]]
    options = {"tokenize": True, "return_dict": True, "return_assistant_tokens_mask": True}
    rows = same(
        both(BERT), lambda tok: Processor(tok, template).apply_chat_template(chat, **options)
    )
    assert dict(rows)["assistant_masks"][0][:3] == [0, 0, 1]


def test_the_files_of_each_format(tmp_path):
    tok = fresh(BERT)[0]
    tok.add_tokens("<new>")
    slow = {"vocab.txt", "added_tokens.json"} if IS_4 else {"vocab.txt"}
    fast = {"tokenizer.json"}
    for legacy, wanted in {None: slow | fast, True: slow, False: fast}.items():
        folder = tmp_path / str(legacy)
        tok.save_pretrained(folder, legacy_format=legacy)
        names = {path.name for path in folder.iterdir()}
        assert names - {"tokenizer_config.json", "special_tokens_map.json"} == wanted
        assert same(load_both(folder), lambda saved: saved.encode("<new>")) == [101, 30522, 102]


def test_the_backend_gives_its_tokenizer_json(tmp_path):
    tokenizers = pytest.importorskip("tokenizers")
    tok = fresh(BERT)[0]
    tok.add_tokens("<new>")
    tok.backend_tokenizer.save(str(tmp_path / "one.json"))
    for opened in [
        tokenizers.Tokenizer.from_str(tok.backend_tokenizer.to_str()),
        tokenizers.Tokenizer.from_file(str(tmp_path / "one.json")),
    ]:
        assert opened.encode("A <new>").ids == [101, 1037, 30522, 102]


def test_a_change_to_the_backend_is_refused():
    backend = both(BERT)[0].backend_tokenizer
    with pytest.raises(AttributeError, match="post_processor"):
        backend.post_processor = None
    with pytest.raises(AttributeError, match="dropout"):
        backend.model.dropout = 0.1
    with pytest.raises(NotImplementedError, match=r"isotok\.train"):
        both(BERT)[0].train_new_from_iterator(TEXTS, 100)


def test_a_bad_folder_gets_isotoks_error(tmp_path):
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"type": "Made up"}}))
    with pytest.raises(isotok.VocabularyError, match=r"tokenizer\.json"):
        AutoTokenizer.from_pretrained(tmp_path)


def test_the_tokenizers_library_is_not_used_and_a_pickle_opens_in_a_new_process(tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps(both(BERT)[0]))
    script = f"""
        import pickle, sys, isotok
        assert not {{"torch", "transformers"}} & sys.modules.keys()
        sys.modules["torch"] = None
        import tokenizers
        tokenizers.Tokenizer = type("Tokenizer", (), {{}})
        tok = pickle.loads(open(sys.argv[1], "rb").read())
        print(tok.encode("Hello"), type(tok).from_pretrained("{BERT}").encode("Hello"))
    """
    ids = both(BERT)[1].encode("Hello")
    assert run_python(script, tmp_path / "pickle") == f"{ids} {ids}\n"
