"""Training with a regular expression of one's own."""

import pytest
import tiktoken
import tokenizers

import isotok
from helpers.corpora import corpus
from helpers.splitters import PATTERNS
from helpers.tiny import spell_ranks
from reference.bpe import unspell

pytestmark = pytest.mark.filterwarnings("ignore:the vocabulary has")
PAIRS_OF_DIGITS = PATTERNS["cl100k, older"].replace("{1,3}", "{1,2}")


@pytest.mark.parametrize("pattern", [PAIRS_OF_DIGITS, r"\p{L}+", r"\d*"])
def test_exact_also_between_matches_and_in_a_long_text(assert_exact, pattern):
    texts = corpus("multilingual")[::40]
    tok = assert_exact([*texts[:3], "".join(texts)], vocab_size=1000, pattern=pattern)
    assert tok.decode(tok.encode(texts[4])) == texts[4]


@pytest.mark.parametrize(
    "pattern",
    [
        PATTERNS["cl100k"],
        PATTERNS["r50k"],
        PAIRS_OF_DIGITS.replace("{1,2}", "{1,2}+"),
        r"^..|..$|\d{2,}+|[\s\S]",
        r"\w+|\W+",
        r"[^\w\s]+|\b[\w]{3}|\B\S\S|[\s\S]",
        r"(?P<word>[a-d\xa0]+)|\u{b2}+|[$^]+|\$|[\s\S]",
        r"(?i)[a-d]+|[^a-d]+",
    ],
)
def test_tokenizers_reads_the_saved_pattern_as_tiktoken_reads_the_given_one(pattern, tmp_path):
    """With every pair merged, each piece is one token."""
    texts = ["1234567 Abcd\xa0e  \n \n", "one \n\ntwo\nx²²\u200dy $^$ a\u200cb!?\n  ", "1\n23"]
    tok = isotok.train(texts, vocab_size=1000, pattern=pattern)
    ranks = {unspell(token): id_ for token, id_ in tok.get_vocab().items()}
    given = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    tok.save(tmp_path)
    saved = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    isotok.load(spell_ranks(sorted(ranks, key=ranks.get)), pattern=pattern).save(tmp_path / "ranks")
    from_ranks = tokenizers.Tokenizer.from_file(str(tmp_path / "ranks/tokenizer.json"))
    for text in texts:
        assert tok.encode(text) == saved.encode(text).ids == given.encode(text)
        assert len(saved.pre_tokenizer.pre_tokenize_str(text)) == len(given.encode(text))
        assert from_ranks.encode(text).ids == given.encode(text)
