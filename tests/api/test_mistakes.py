"""Arguments and assignments that look right and are not: each names its cure, or is repeatable."""

import pickle

import pytest

import isotok
from helpers.processes import run_python


def test_a_table_is_no_batch_of_its_column_names(gpt2):
    table = pytest.importorskip("pandas").DataFrame({"text": ["Hello", "a"]})
    for call in [gpt2, gpt2.encode_batch, gpt2.with_tokens, lambda pairs: gpt2(["a"], pairs)]:
        with pytest.raises(TypeError, match="not a table; give one column"):
            call(table)
    assert gpt2.encode_batch(table["text"]).tolist() == [[15496], [64]]


def test_a_set_of_new_tokens_is_numbered_in_sorted_order():
    script = """
        import isotok
        names = [f"<{letter}>" for letter in "abcdefgh"]
        gpt2 = isotok.load("gpt2")
        for tok in [gpt2.with_special_tokens(set(names)), gpt2.with_tokens(frozenset(names))]:
            assert [tok.token_to_id(name) for name in names] == list(range(50257, 50265))
    """
    run_python(script, PYTHONHASHSEED="1")


@pytest.mark.parametrize(
    ("name", "cure"),
    [
        ("padding_side", "give it to each call"),
        ("max_length", "give it to each call"),
        ("pad_token", "give pad_id"),
        ("src_lang", "give it to load"),
    ],
)
def test_a_setting_cannot_be_assigned(gpt2, name, cure):
    with pytest.raises(AttributeError, match=f"{name} cannot be set; {cure}"):
        setattr(gpt2, name, "left")


def test_a_program_may_keep_its_own_attributes_on_a_tokenizer():
    tok = isotok.load("gpt2")
    tok.name = "mine"
    assert tok.name == "mine"


def test_rows_of_one_length_need_no_pad(gpt2):
    assert gpt2("Hello")["input_ids"].tolist() == [[15496]]


@pytest.mark.parametrize(
    "rows", [slice(0, 1), slice(1, None), slice(None, None, -1), slice(-9, 9, 2), slice(3, 1)]
)
def test_a_batch_is_sliced_like_a_list(gpt2, rows):
    batch = gpt2.encode_batch(["Hello world", "", "Hello", "a"])[rows]
    assert isinstance(batch, isotok.Batch)
    assert batch.tolist() == [[15496, 995], [], [15496], [64]][rows]


def test_load_and_from_pretrained_point_to_each_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(isotok.VocabularyError, match="on the hub, use from_pretrained"):
        isotok.load("google-t5/t5-small")
    (tmp_path / "a/b/c").mkdir(parents=True)
    for path in ["./folder", "a/b/c", tmp_path, str(tmp_path)]:
        with pytest.raises(isotok.VocabularyError, match=r"is a path, .*use load"):
            isotok.from_pretrained(path)
    with pytest.raises(isotok.VocabularyError, match=r"is a path, .*use load"):
        isotok.from_pretrained("a/b", local_files_only=True)


@pytest.mark.parametrize(
    ("source", "options", "code"),
    [
        (b'{"a": 0}', {}, "give_merges"),
        ("gpt2", {"limits": isotok.Limits(entries=10)}, "raise_limit"),
        ("gpt2", {"limits": isotok.Limits(memory=1 << 21)}, "raise_limit"),
        (dict.fromkeys("xyz", b"a b"), {}, "give_path"),
        (b"<html>", {}, ""),
    ],
)
def test_an_error_has_a_code_for_its_cure(source, options, code):
    with pytest.raises(isotok.IsotokError) as caught:
        isotok.load(source, **options)
    assert pickle.loads(pickle.dumps(caught.value)).code == code
    assert "; " in str(caught.value)
