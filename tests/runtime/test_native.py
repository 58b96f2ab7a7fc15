"""The core built natively gives what it gives in WebAssembly."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import isotok
from helpers import strategies
from helpers.corpora import CORPORA, corpus
from helpers.hub import hub_file

pytestmark = pytest.mark.download

native = pytest.importorskip("isotok_native", reason="needs: pip install ./wasm-core/native")

SOURCES = {
    "gpt2": lambda: isotok.load("gpt2"),
    "o200k pattern": lambda: isotok.load("gpt2", pattern="o200k"),
    "clip": lambda: isotok.load("clip"),
    "t5": lambda: isotok.load(hub_file("google-t5/t5-small", "spiece.model"), family="t5"),
}


@pytest.fixture(scope="module", params=SOURCES)
def twins(request):
    sandboxed = SOURCES[request.param]()
    return sandboxed, native.twin(sandboxed)


@pytest.mark.parametrize("name", CORPORA)
def test_corpora(twins, name):
    ours, theirs = (tok.encode_batch(corpus(name), threads=1) for tok in twins)
    assert len(ours.ids) > len(ours) > 0
    assert ours.ids.tobytes() == theirs.ids.tobytes()
    assert ours.offsets.tolist() == theirs.offsets.tolist()


@given(text=st.one_of(*strategies.TEXTS.values()))
def test_generated_text(twins, text):
    def answers(tok):
        ids = tok.encode(text, add_special=True, parse_special=True)
        return ids, tok.encode_with_offsets(text), tok.decode(ids)

    assert answers(twins[0]) == answers(twins[1])


def test_errors_are_the_same(twins):
    for tok in twins:
        with pytest.raises(isotok.InputError, match="999999"):
            tok.decode([999_999])
