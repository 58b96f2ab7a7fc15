"""Times `encode_chat` beside transformers' `apply_chat_template`, on ten-turn chats."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

from transformers import AutoTokenizer

import isotok
import texts

CHATS = 50
SIZES = (100, 1000)

Chat = list[dict[str, str]]


def chats_of(text: str, size: int, first: int) -> list[Chat]:
    """Each message is another stretch of the text."""
    turns = range(first * 10, (first + CHATS) * 10)
    messages = [
        {"role": "assistant" if at % 2 else "user", "content": text[at * size : (at + 1) * size]}
        for at in turns
    ]
    return [messages[at : at + 10] for at in range(0, len(messages), 10)]


def timed(encode: Callable[[Chat], Any], chats: list[Chat]) -> tuple[float, list[Any]]:
    start = time.perf_counter()
    ids = [encode(chat) for chat in chats]
    return (time.perf_counter() - start) / len(chats) * 1e6, ids


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", help="models that have a chat template")
    texts.add_options(parser)
    options = parser.parse_args()
    # A marker in a message gives other ids on purpose.
    text = "\n".join(texts.read(options, "english")).replace("<", "(")
    if len(text) < options.repeats * CHATS * 10 * max(SIZES):
        parser.error("the corpus is too short for so many repeats")
    print("| Model | Characters a message | isotok, µs | transformers, µs | Ratio |")
    print("|---|--:|--:|--:|--:|")
    for folder in options.folders:
        tok, peer = isotok.load(folder), AutoTokenizer.from_pretrained(folder)
        for size in SIZES:
            times = []
            for number in range(options.repeats):
                chats = chats_of(text, size, number * CHATS)
                ours, our_ids = timed(tok.encode_chat, chats)
                theirs, their_ids = timed(peer.apply_chat_template, chats)
                if our_ids != their_ids:
                    raise SystemExit(f"{folder}: the ids differ")
                times.append((ours, theirs))
            ours, theirs = map(statistics.median, zip(*times, strict=True))
            name = folder.rstrip("/").split("/")[-1]
            print(f"| {name} | {size:,} | {ours:,.0f} | {theirs:,.0f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
