"""`tok(texts, pairs)` against `tokenizers`, and CLIP's layouts against OpenAI's ids."""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

import isotok
from helpers.corpora import corpus
from helpers.hub import hub_file
from helpers.marks import marked
from helpers.outside import shared, shared_rows
from helpers.texts import sample
from helpers.tiny import added, both, load_json, tokenizer_json
from isotok import InputError, LimitError, VocabularyError

tokenizers = pytest.importorskip("tokenizers")

ROBERTA = "FacebookAI/roberta-base"
SIDES = ["right", "left"]
STRATEGIES = ["longest_first", "only_first", "only_second"]
FIELDS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
START, END, CAT = 49406, 49407, 2368
# Each prefix has one id more than the last, in every vocabulary here.
FIRSTS = ["a!b?c.d,e"[:length] for length in range(9)]
SECONDS = ["Z;Y:X-W+V"[:length] for length in range(9)]
BERT_LIKE = {
    "added_tokens": [added(name, special=True) for name in ["[CLS]", "[SEP]", "[PAD]"]],
    "post_processor": json.loads(
        tokenizers.processors.TemplateProcessing(
            single="[CLS] $A [SEP]",
            pair="[CLS]:2 $A [SEP] $B:1 [SEP]:1",
            special_tokens=[("[CLS]", 256), ("[SEP]", 257)],
        ).__getstate__()
    ),
}


def lists(arrays):
    return {name: [row.tolist() for row in rows] for name, rows in arrays.items()}


def columns(encodings, names):
    return {name: [getattr(encoding, FIELDS[name]) for encoding in encodings] for name in names}


class Model:
    """Our tokenizer, beside the reference set up from the same options."""

    def __init__(self, ours, reference, pad_id, names):
        self.ours, self.reference, self.pad_id, self.names = ours, reference, pad_id, names
        reference.encode_special_tokens = True

    def encodings(self, texts, pairs, stride=0, **options):
        reference, max_length = self.reference, options.get("max_length")
        reference.no_truncation()
        reference.no_padding()
        if strategy := options.get("truncation"):
            direction = options.get("truncation_side", "right")
            reference.enable_truncation(
                max_length, stride=stride, strategy=strategy, direction=direction
            )
        if padding := options.get("padding", "longest"):
            reference.enable_padding(
                direction=options.get("padding_side", "right"),
                pad_id=self.pad_id,
                length=max_length if padding == "max_length" else None,
            )
        return reference.encode_batch(list(zip(texts, pairs, strict=True)) if pairs else texts)

    def check(self, texts, pairs=None, **options):
        expected = columns(self.encodings(texts, pairs, **options), self.names)
        assert lists(self.ours(texts, pairs, **options)) == expected, (texts[:1], options)


@pytest.fixture(scope="module", autouse=True)
def no_reference_threads():
    """With its threads started, `tokenizers` prints a warning in each later fork."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOKENIZERS_PARALLELISM", "false")
        yield


@pytest.fixture(scope="module")
def roberta():
    path = hub_file(ROBERTA, "tokenizer.json")
    reference = tokenizers.Tokenizer.from_file(str(path))
    return Model(isotok.load(path), reference, 1, ["input_ids", "attention_mask"])


@pytest.fixture(scope="module")
def typed():
    return Model(*both(tokenizer_json(**BERT_LIKE)), 258, list(FIELDS))


@pytest.fixture(params=[*marked("download", ["roberta"]), "typed"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("truncation_side", SIDES)
@pytest.mark.parametrize("padding_side", SIDES)
@pytest.mark.parametrize("padding", [False, "longest", "max_length"])
def test_every_small_length(model, padding, padding_side, truncation_side):
    options = {"padding": padding, "padding_side": padding_side, "truncation_side": truncation_side}
    firsts, seconds = zip(*itertools.product(FIRSTS, SECONDS), strict=True)
    for max_length in range(2, 12):
        model.check(FIRSTS, max_length=max_length, truncation="longest_first", **options)
    for max_length in range(4, 22):
        model.check(firsts, seconds, max_length=max_length, truncation="longest_first", **options)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("strategy", STRATEGIES[1:])
def test_cutting_one_text_fails_where_the_reference_does(model, strategy, side):
    outcomes = set()
    for first, second in itertools.product(FIRSTS[:6], [None, *SECONDS[:6]]):
        pairs = None if second is None else [second]
        markers = model.reference.num_special_tokens_to_add(second is not None)
        for room in range(1, 11):
            options = {"max_length": markers + room, "truncation": strategy}
            try:
                model.encodings([first], pairs, **options)
            except Exception as error:
                assert "Truncation error" in str(error)
                with pytest.raises(InputError, match=r"^row 0: .* max_length"):
                    model.ours([first], pairs, **options)
                outcomes.add("refused")
            else:
                model.check([first], pairs, truncation_side=side, **options)
                outcomes.add("equal")
    assert outcomes == {"refused", "equal"}


@pytest.mark.download
@pytest.mark.parametrize("strategy", STRATEGIES[1:])
def test_a_text_that_may_not_be_cut_is_never_dropped(roberta, strategy):
    # Where the markers fill the row, the reference drops both texts.
    with pytest.raises(InputError, match="leaves no room"):
        roberta.ours("a", "b", max_length=4, truncation=strategy)


@pytest.mark.download
def test_real_text(roberta):
    texts = sample(corpus("multilingual"), 40, 400)[:40] + sample(corpus("captions"), 60)[:60]
    texts[3] = "a <mask> and </s>"
    for max_length in [31, 128]:
        roberta.check(texts, max_length=max_length, truncation="longest_first")
        roberta.check(texts, texts[::-1], max_length=max_length, truncation="longest_first")


@pytest.mark.download
def test_true_means_the_first_choice(roberta):
    expected = roberta.encodings(FIRSTS, SECONDS, max_length=30, truncation="longest_first")
    arrays = roberta.ours(FIRSTS, SECONDS, max_length=30, truncation=True, padding=True)
    assert lists(arrays) == columns(expected, roberta.names)


@pytest.mark.download
def test_markers_in_both_texts_need_parse_special(roberta):
    rows = roberta.ours("<mask>", "<mask>", parse_special=True)["input_ids"]
    assert rows.tolist() == [[0, 50264, 2, 2, 50264, 2]]
    assert 50264 not in roberta.ours("<mask>", "<mask>")["input_ids"]


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("paired", [False, True])
def test_windows_equal_the_overflow(model, paired, side):
    texts, pairs = (["a!"] * len(SECONDS), SECONDS) if paired else (FIRSTS, None)
    taken = model.reference.num_special_tokens_to_add(paired) + 2 * paired
    strategy = "only_second" if paired else "only_first"
    for room in range(1, 10):
        options = {"max_length": taken + room, "padding": "max_length", "truncation_side": side}
        for overlap in range(room):
            heads = model.encodings(texts, pairs, overlap, truncation=strategy, **options)
            groups = [[head, *head.overflowing] for head in heads]
            expected = columns([window for group in groups for window in group], model.names)
            arrays = model.ours(texts, pairs, windows=True, overlap=overlap, **options)
            rows = [row for row, group in enumerate(groups) for _ in group]
            assert arrays.pop("rows").tolist() == rows
            assert lists(arrays) == expected, (room, overlap)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "options",
    [{}, {"padding_side": "left"}, {"padding": False}, {"padding": "max_length", "max_length": 21}],
    ids=str,
)
def test_slices_of_different_widths_are_stacked(typed, options, threads):
    # A slice has at most 8,192 rows, and the widest row is in the second.
    kinds = np.repeat([1, 0, 2, 8, 3], [8000, 192, 100, 1, 8200])
    small = columns(typed.encodings(FIRSTS, SECONDS, **options), typed.names)
    texts, pairs = ([side[kind] for kind in kinds] for side in (FIRSTS, SECONDS))
    expected = {name: [rows[kind] for kind in kinds] for name, rows in small.items()}
    assert lists(typed.ours(texts, pairs, threads=threads, **options)) == expected


@pytest.mark.parametrize("threads", [1, 3])
def test_windows_map_back_across_slices(gpt2, tiktoken, threads):
    texts = sample(corpus("english"), 60, 30_000)
    assert sum(map(len, texts)) > 1 << 18
    options = {"max_length": 100, "padding": False, "dtype": "int32", "threads": threads}
    arrays = gpt2(texts, windows=True, **options)
    expected = [
        (row, ids[at : at + 100])
        for row, ids in enumerate(map(tiktoken.encode_ordinary, texts))
        for at in range(0, len(ids), 100)
    ]
    windows = [window.tolist() for window in arrays["input_ids"]]
    assert list(zip(arrays["rows"].tolist(), windows, strict=True)) == expected


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("row", [0, 5, 8191, 8192, 9000])
def test_errors_name_the_first_bad_row(typed, row, threads):
    good = ["a"] * 17_000

    def with_bad(value):
        return [value if at in (row, 16_999) else text for at, text in enumerate(good)]

    for sides, length in [([with_bad("a" * 9)], 11), ([good, with_bad("a" * 9)], 13)]:
        with pytest.raises(InputError, match=rf"^row {row}: {length} ids .* 8; give truncation"):
            typed.ours(*sides, max_length=8, threads=threads)
    for value in [None, b"a"]:
        with pytest.raises(TypeError, match=rf"^row {row} must be a string"):
            typed.ours(good, with_bad(value), threads=threads)


def test_a_limit_names_its_row():
    tok = load_json(tokenizer_json(**BERT_LIKE), limits=isotok.Limits(text_size=4))
    with pytest.raises(LimitError, match=r"^row 1: "):
        tok(["a", "a"], ["a", "abcde"])


@pytest.mark.download
def test_eight_threads_with_different_lengths(roberta):
    texts = sample(corpus("english"), 8, 300)
    lengths, barrier = range(5, 45, 5), Barrier(8)
    options = {"truncation": "longest_first", "padding": "max_length"}

    def run(max_length):
        barrier.wait(60)
        return [lists(roberta.ours(texts, max_length=max_length, **options)) for _ in range(30)]

    with ThreadPoolExecutor(8) as pool:
        for max_length, results in zip(lengths, pool.map(run, lengths), strict=True):
            expected = roberta.encodings(texts, None, max_length=max_length, **options)
            assert results == [columns(expected, roberta.names)] * 30


def saved_with(truncation, padding):
    """A file as `tokenizers` saves it with these settings, and the reference that saved it."""
    _, reference = both(tokenizer_json(**BERT_LIKE))
    if truncation:
        reference.enable_truncation(**truncation)
    reference.enable_padding(pad_id=7, **padding)
    return reference.to_str().encode(), reference


@pytest.mark.parametrize(
    "truncation",
    [
        None,
        {"max_length": 19, "direction": "left", "stride": 2},
        {"max_length": 19, "strategy": "only_first"},
        {"max_length": 19, "strategy": "only_second", "direction": "left"},
    ],
    ids=str,
)
@pytest.mark.parametrize("padding", [{}, {"direction": "left", "pad_type_id": 3, "length": 19}])
def test_a_files_settings_are_the_defaults(truncation, padding):
    data, reference = saved_with(truncation, padding)
    tok, long = isotok.load(data), "abcdefghijklmnopqrstuvwxyz"
    pairs = [("a", "b"), (long[:12], long[12:22]) if truncation else ("abc", "d")]
    expected = columns(reference.encode_batch(pairs), FIELDS)
    assert lists(tok(*zip(*pairs, strict=True))) == expected

    assert len(tok.encode(long, add_special=True)) == tok.count(long, add_special=True) == 28
    assert len(tok.encode_with_offsets(long)[0]) == 26
    assert [len(ids) for ids in tok.encode_batch([long, "a"])] == [26, 1]


def test_a_call_overrides_the_files_settings():
    data, _ = saved_with({"max_length": 4, "direction": "left"}, {"length": 4, "direction": "left"})
    tok = isotok.load(data)
    a, b, c = tok.encode("abc")
    options = {"max_length": 5, "pad_id": 9, "padding_side": "right", "truncation_side": "right"}
    rows = tok(["abcd", "a"], **options)["input_ids"]
    assert rows.tolist() == [[256, a, b, c, 257], [256, a, 257, 9, 9]]
    with pytest.raises(InputError, match="row 0: 5 ids"):
        tok("abc", truncation=False)
    assert tok(["abc", "a"])["input_ids"].tolist() == [[256, b, c, 257], [7, 256, a, 257]]


def test_padding_to_another_length_than_truncation_is_refused():
    with pytest.raises(VocabularyError, match="not supported"):
        isotok.load(saved_with({"max_length": 5}, {"length": 6})[0])


def test_a_folders_configuration_gives_defaults():
    config = {"model_max_length": 4, "pad_token": "[SEP]", "model_input_names": ["input_ids"]}
    config |= {"padding_side": "left", "truncation_side": "left"}
    files = {"tokenizer.json": tokenizer_json(**BERT_LIKE), "tokenizer_config.json": config}
    tok = isotok.load({name: json.dumps(content).encode() for name, content in files.items()})
    a, b, c = tok.encode("abc")
    assert lists(tok(["abc", "a"], truncation=True)) == {
        "input_ids": [[256, b, c, 257], [257, 256, a, 257]],
        "attention_mask": [[1, 1, 1, 1], [0, 1, 1, 1]],
    }
    with pytest.raises(InputError, match="max_length of 4"):
        tok("abc")


def test_a_saved_clip_folder_pads_with_its_own_token():
    tok = isotok.load(shared("vocabularies/transformers-clip"))
    assert tok(["cat", ""])["input_ids"].tolist() == [[START, CAT, END], [START, END, END]]


@pytest.mark.parametrize(("options", "pad"), [({}, 0), ({"pad_id": END}, END)])
def test_clip_has_77_columns(clip, options, pad):
    captions = shared_rows("corpora/captions.jsonl.xz")
    rows = [[START, *caption["clip_ids"][:75], END] for caption in captions]
    assert any(len(caption["clip_ids"]) > 75 for caption in captions)
    texts = [caption["text"] for caption in captions]
    assert lists(clip(texts, truncation=True, parse_special=True, **options)) == {
        "input_ids": [row + [pad] * (77 - len(row)) for row in rows],
        "attention_mask": [[1] * len(row) + [0] * (77 - len(row)) for row in rows],
    }


def test_clips_mask_keeps_a_real_id_0(clip, plain_clip):
    ids = plain_clip.encode("!$")
    assert ids[0] == 0
    assert lists(clip("!$", max_length=6)) == {
        "input_ids": [[START, *ids, END, 0, 0]],
        "attention_mask": [[1, 1, 1, 1, 0, 0]],
    }


def test_clip_refuses_the_76th_id(clip):
    assert clip("cat " * 75)["input_ids"].tolist() == [[START, *[CAT] * 75, END]]
    with pytest.raises(InputError, match=r"^row 1: 78 ids are more than the max_length of 77"):
        clip(["cat", "cat " * 76])


def test_a_long_prompt_becomes_chunks_of_75(clip):
    arrays = clip(["cat " * 151, "", "cat " * 75], windows=True, pad_id=END)
    assert arrays["rows"].tolist() == [0, 0, 0, 1, 2]
    counts = [75, 75, 1, 0, 75]
    assert arrays["input_ids"].tolist() == [[START] + [CAT] * n + [END] * (76 - n) for n in counts]
    assert arrays["attention_mask"].sum(axis=1).tolist() == [count + 2 for count in counts]


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [("int64", np.int64), ("int32", np.int32), (np.int32, np.int32), (np.dtype("i4"), np.int32)],
)
def test_arrays_are_the_callers_own(typed, dtype, expected):
    arrays = typed.ours(FIRSTS, max_length=np.int64(5), windows=True, dtype=dtype)
    before = {name: array.tolist() for name, array in arrays.items()}
    typed.ours(SECONDS)
    for name, array in arrays.items():
        assert array.dtype == expected
        assert array.flags.c_contiguous and array.flags.writeable
        assert array.tolist() == before[name]


def test_empty_batches_and_texts(clip, gpt2):
    assert clip([])["input_ids"].shape == clip([], [])["attention_mask"].shape == (0, 77)
    assert clip([], windows=True)["rows"].shape == (0,)
    assert gpt2([], padding=False) == {"input_ids": [], "attention_mask": []}
    assert gpt2(["", ""], pad_id=0)["input_ids"].shape == (2, 0)
    assert lists(gpt2(["", "a"], padding=False))["input_ids"] == [[], [64]]


@pytest.mark.parametrize("kind", [tuple, iter, np.array])
def test_texts_come_in_any_sequence(clip, kind):
    assert clip(kind(["cat", ""]), max_length=3)["input_ids"].tolist() == [
        [START, CAT, END],
        [START, END, 0],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_length": -1}, "max_length must be a whole number"),
        ({"max_length": 10**30}, "max_length must be a whole number"),
        ({"max_length": 10**400}, "max_length must be a whole number"),
        ({"max_length": 2**32 - 1}, "max_length must be at most"),
        ({"max_length": 1, "truncation": True}, "the markers alone take 2"),
        ({"max_length": 2, "windows": True}, "leaves a window 0 ids"),
        ({"max_length": 4, "windows": True, "overlap": 2}, "more than the overlap of 2"),
        ({"windows": True, "overlap": 2**32 - 1, "max_length": 4}, "more than the overlap"),
        ({"windows": True, "overlap": -1}, "overlap must be a whole number"),
        ({"windows": True, "truncation": True}, "not both"),
        ({"overlap": 1}, "overlap needs windows"),
        ({"padding": "max"}, 'padding must be one of "longest", "max_length", not "max"'),
        ({"truncation": "left"}, "truncation must be one of"),
        ({"truncation": "only_second", "max_length": 3}, "row 0: 5 ids"),
        ({"padding_side": "top"}, "padding_side must be one of"),
        ({"truncation_side": ""}, "truncation_side must be one of"),
        ({"pad_id": 49408}, "pad_id: no token has the id 49408"),
        ({"pad_id": 2**32 - 1}, "pad_id: no token has an id that large"),
        ({"pad_id": -100}, "pad_id must be a whole number"),
        ({"dtype": "float32"}, "dtype must be one of"),
        ({"dtype": np.uint8}, "dtype must be one of"),
        ({"threads": 0}, "threads must be at least 1"),
        ({"pairs": ["a", "b"]}, "1 texts but 2 pairs"),
        ({"pairs": []}, "1 texts but 0 pairs"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_absurd_values(clip, options, message):
    with pytest.raises(InputError, match=message):
        clip(["cat cat cat"], **options)
    assert clip("cat", max_length=3)["input_ids"].tolist() == [[START, CAT, END]]


@pytest.mark.parametrize(
    "name", ["max_length", "padding", "truncation", "padding_side", "pad_id", "windows", "overlap"]
)
@pytest.mark.parametrize("value", [1.5, float("nan"), [1], b"1", np.float32(2)], ids=repr)
def test_an_option_of_the_wrong_type_is_named(clip, name, value):
    with pytest.raises(TypeError, match=f"^{name} must be"):
        clip("cat", **{name: value})


def test_gpt2_has_no_defaults_to_guess(gpt2):
    with pytest.raises(InputError, match="give pad_id"):
        gpt2(["a", "b c"])
    for options in [{"truncation": True}, {"windows": True}, {"padding": "max_length"}]:
        with pytest.raises(InputError, match="give max_length"):
            gpt2("a", pad_id=0, **options)


@pytest.mark.parametrize("rows", [100, 256, 1000])
def test_padding_past_the_memory_limit(clip, rows):
    with pytest.raises(LimitError, match="memory"):
        clip(["cat"] * rows, max_length=1 << 24)
    assert clip.encode("cat") == [CAT]


def test_rows_that_need_no_padding_need_no_pad(gpt2):
    assert lists(gpt2("Hello")) == {"input_ids": [[15496]], "attention_mask": [[1]]}
    assert gpt2(["a b", "c d"], padding="max_length", max_length=2)["input_ids"].shape == (2, 2)
    assert gpt2([])["input_ids"].shape == (0, 0)
    with pytest.raises(InputError, match="give pad_id"):
        gpt2("Hello", padding="max_length", max_length=2)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_pad_is_needed_only_if_the_slices_differ_in_width(gpt2, threads):
    slice_ = ["a"] * 8192
    assert gpt2([*slice_, "b"], threads=threads)["input_ids"].tolist() == [[64]] * 8192 + [[65]]
    with pytest.raises(InputError, match="give pad_id"):
        gpt2([*slice_, "a b"], threads=threads)
