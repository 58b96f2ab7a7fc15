"""Large collections of real text.

No registry has the corpora of ../shared. Without that folder, public texts of the same kind stand
in for them, which serves every test that asks a reference for the right ids.
"""

import html
import re
from functools import cache
from itertools import cycle, islice

from helpers.outside import FILES, shared, shared_rows
from helpers.registries import tarball_files
from helpers.texts import within_promise

CORPORA = ["english", "multilingual", "captions"]


def corpus(name):
    file = f"corpora/{name}.jsonl.xz"
    if FILES.find_beside(file):
        return [row["text"] for row in shared_rows(file)]
    # Tests take such parts as every eighth text, and rely on how large those are. So a stand-in
    # repeats until it has as many texts as the corpus.
    texts, count = {
        "english": (_django_docs, 3338),
        "multilingual": (_declarations, 1270),
        "captions": (_short_lines, 10_000),
    }[name]
    return list(islice(cycle(texts()), count))


def _texts_in(archive, pattern):
    files = sorted(tarball_files(shared(archive), re.compile(pattern).fullmatch))
    return [content.decode() for _, content in files]


def _comparable(texts):
    """The references disagree on newer characters. Each distinct character is looked up once."""
    return [text for text in texts if within_promise(set(text))]


@cache
def _django_docs():
    """Technical prose in reStructuredText, with code."""
    return _comparable(_texts_in("stand-ins/django.tar.gz", r"docs/.*\.txt"))


@cache
def _declarations():
    """The Universal Declaration of Human Rights, in about 500 languages."""
    pages = _texts_in("stand-ins/udhr.tgz", r"declaration/.*\.html")
    return _comparable(html.unescape(re.sub(r"(\s*<[^>]*>)+\s*", "\n", page)) for page in pages)


@cache
def _short_lines():
    """Mostly English, with one line in twenty from other languages."""

    def spread(texts, count):
        lines = dict.fromkeys(line.strip() for text in texts for line in text.split("\n"))
        short = [line for line in lines if 20 <= len(line) <= 300]
        return short[:: len(short) // count][:count]

    english, others = iter(spread(_django_docs(), 9500)), iter(spread(_declarations(), 500))
    return [next(others if number % 20 == 19 else english) for number in range(10_000)]
