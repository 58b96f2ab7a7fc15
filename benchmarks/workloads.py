"""What is measured. To measure something more, add a row to WORKLOADS."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import contenders

Loader = Callable[[], contenders.Contender]


@dataclass(frozen=True)
class Workload:
    name: str
    corpus: str
    ours: Loader
    peers: dict[str, Loader]  # The first is the reference.
    inputs: Callable[[list[str]], list[Any]] = list


def short_texts(texts: list[str]) -> list[str]:
    return [text[:60] for text in texts]


def long_id_lists(texts: list[str]) -> list[list[int]]:
    encode = contenders.tiktoken_gpt2().encode_ordinary
    return [encode(max(texts, key=len))] * 20


def long_id_arrays(texts: list[str]) -> list[Any]:
    return [np.array(ids, np.uint32) for ids in long_id_lists(texts)]


def auto_tokenizer_workloads(name: str, model: str) -> list[Workload]:
    return [
        Workload(
            f"compat-{name}-batches",
            "captions",
            partial(contenders.auto_batches, "isotok.compat.transformers", model),
            {"transformers": partial(contenders.auto_batches, "transformers", model)},
        ),
        Workload(
            f"compat-{name}-short",
            "captions",
            partial(contenders.auto_call, "isotok.compat.transformers", model),
            {"transformers": partial(contenders.auto_call, "transformers", model)},
            short_texts,
        ),
    ]


GPT2 = partial(contenders.isotok_batch, "gpt2")
CLIP = partial(contenders.isotok_batch, "clip")
T5 = partial(contenders.isotok_batch, "t5")
GPT2_PEERS: dict[str, Loader] = {
    "tiktoken": contenders.tiktoken_batch,
    "gigatoken": contenders.gigatoken_batch,
    "fastokens": contenders.fastokens_batch,
    "isotok without the sandbox": contenders.isotok_native,
}
CLIP_PEERS: dict[str, Loader] = {
    "OpenAI's CLIP": contenders.openai_clip,
    "instant-clip-tokenizer": contenders.instant_clip,
}
CLIP_ROWS_PEERS: dict[str, Loader] = {
    "OpenAI's CLIP": contenders.openai_clip_rows,
    "instant-clip-tokenizer": contenders.instant_clip_rows,
}
T5_PEERS: dict[str, Loader] = {"sentencepiece": contenders.sentencepiece_t5}

WORKLOADS = [
    Workload("gpt2-english", "english", GPT2, GPT2_PEERS),
    Workload("gpt2-multilingual", "multilingual", GPT2, GPT2_PEERS),
    *(
        Workload(
            f"{name}-english",
            "english",
            partial(contenders.isotok_batch, name),
            {"tiktoken": partial(contenders.tiktoken_batch, name)},
        )
        for name in ("cl100k", "o200k")
    ),
    Workload("clip-captions", "captions", CLIP, CLIP_PEERS),
    Workload("clip-rows", "captions", contenders.isotok_rows, CLIP_ROWS_PEERS),
    Workload("t5-english", "english", T5, T5_PEERS),
    Workload("t5-multilingual", "multilingual", T5, T5_PEERS),
    Workload(
        "short-encode",
        "captions",
        contenders.isotok_encode,
        {"tiktoken": contenders.tiktoken_encode},
        short_texts,
    ),
    Workload(
        "decode-list",
        "english",
        contenders.isotok_decode,
        {"tiktoken": contenders.tiktoken_decode},
        long_id_lists,
    ),
    Workload(
        "decode-array",
        "english",
        contenders.isotok_decode,
        {"tiktoken": contenders.tiktoken_decode_array},
        long_id_arrays,
    ),
    Workload(
        "compat-tiktoken",
        "english",
        partial(contenders.encoding_lists, is_ours=True),
        {"tiktoken": partial(contenders.encoding_lists, is_ours=False)},
    ),
    *auto_tokenizer_workloads("bert", "bert-base-uncased"),
    *auto_tokenizer_workloads("llama3", "llama3"),
]
