"""Times `encode_chats` beside transformers' `apply_chat_template` with masks. Needs Linux."""

import argparse
import os
import random
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from transformers import AutoTokenizer

import contenders
import isotok
import texts
from process import seconds

MODELS = {"llama3.1": "Llama 3.1", "qwen3": "Qwen 3"}
CHATS, SIZE = 2000, 400

Chat = list[dict[str, str]]


def chats_of(text: str, first: int) -> list[Chat]:
    """Each has two, four or six messages, and each of those is another stretch of the text."""
    rng, starts = random.Random(first), iter(range(first * CHATS * 6 * SIZE, len(text), SIZE))
    return [
        [
            {"role": role, "content": text[(start := next(starts)) : start + SIZE]}
            for role in ["user", "assistant"] * rng.randint(1, 3)
        ]
        for _ in range(CHATS)
    ]


def with_masks(peer: Any) -> Callable[[list[Chat]], Any]:
    """transformers finds a mask only by generation blocks, which these templates lack. One block
    around all of the template is the least that it can be made to do. It does not pad."""
    template = "{% generation %}" + peer.chat_template + "{% endgeneration %}"
    options = {"return_dict": True, "return_assistant_tokens_mask": True}
    return partial(peer.apply_chat_template, chat_template=template, **options)


def one_by_one(peer: Callable[[Any], Any], chats: list[Chat]) -> list[Any]:
    return list(map(peer, chats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    texts.add_options(parser)
    options, cpus = parser.parse_args(), os.sched_getaffinity(0)
    # A marker in a message gives other ids on purpose.
    text = "\n".join(texts.read(options, "english")).replace("<", "(")
    if len(text) < options.repeats * CHATS * 6 * SIZE:
        parser.error("the corpus is too short for so many repeats")
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    print("| Model | isotok | transformers, one call | A call for each chat | Two threads |")
    print("|---|--:|--:|--:|--:|")
    for model, name in MODELS.items():
        folder, rounds = contenders.zoo_folder(model), []
        one, two = isotok.load(folder), isotok.load(folder)
        peer = with_masks(AutoTokenizer.from_pretrained(folder))
        some = chats_of(text, 0)[:200]
        for tok, threads in (one, 1), (two, 2):
            rows = tok.encode_chats(some, padding=False, threads=threads)["input_ids"]
            if [row.tolist() for row in rows] != peer(some)["input_ids"]:
                raise SystemExit(f"{name}: the ids differ")
        for number in range(options.repeats):
            chats = chats_of(text, number)
            os.sched_setaffinity(0, {max(cpus)})
            jobs: list[Callable[..., Any]] = [
                partial(one.encode_chats, threads=1),
                peer,
                partial(one_by_one, peer),
            ]
            times = [seconds(partial(job, chats)) for job in jobs]
            os.sched_setaffinity(0, cpus)
            rounds.append([*times, seconds(partial(two.encode_chats, chats, threads=2))])
        ours, *theirs, both = (1e6 * median(times) / CHATS for times in zip(*rounds, strict=True))
        ratios = " | ".join(f"{time:,.0f} µs, {time / ours:.1f}x" for time in theirs)
        print(f"| {name} | {ours:.0f} µs | {ratios} | {ours / both:.2f}x |")


if __name__ == "__main__":
    main()
