"""What is measured. To measure something more, add a row to WORKLOADS."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import contenders

Loader = Callable[[], contenders.Contender]


OURS, NATIVE = "isotok", "isotok without the sandbox"
# Too slow to time. It only checks isotok.
TOKENIZERS = "tokenizers 0.22"


@dataclass(frozen=True)
class Workload:
    label: str
    entrants: dict[str, Loader]
    reference: str
    corpora: tuple[str, ...] = ("english", "multilingual")
    inputs: Callable[[list[str]], list[Any]] = list
    # The second part is the first again, and not new text.
    repeats: bool = False
    reports_loading: bool = False

    def timed(self) -> list[str]:
        return [name for name in self.entrants if name != TOKENIZERS]


def short_texts(texts: list[str]) -> list[str]:
    return [text[:60] for text in texts]


def long_id_lists(texts: list[str]) -> list[list[int]]:
    encode = contenders.tiktoken_gpt2().encode_ordinary
    return [encode(max(texts, key=len))] * 20


def long_id_arrays(texts: list[str]) -> list[Any]:
    return [np.array(ids, np.uint32) for ids in long_id_lists(texts)]


def published(label: str, model: str) -> Workload:
    """A tokenizer.json, beside the fast libraries that read one."""
    loaders: dict[str, Callable[[str], contenders.Contender]] = {
        OURS: contenders.isotok_json,
        "gigatoken": contenders.gigatoken_json,
        "fastokens": partial(contenders.flat_json, "fastokens"),
        "snaptokens": partial(contenders.flat_json, "snaptokens"),
        "nanotoken": contenders.nanotoken_json,
        "tokenizers 1.0": contenders.tokenizers_1_json,
        NATIVE: partial(contenders.isotok_json, is_native=True),
        TOKENIZERS: contenders.tokenizers_json,
    }
    entrants: dict[str, Loader] = {name: partial(loader, model) for name, loader in loaders.items()}
    return Workload(label, entrants, TOKENIZERS, reports_loading=True)


def against(
    label: str, ours: Loader, peers: dict[str, Loader], corpus: str, **more: Any
) -> Workload:
    """The first peer is the reference."""
    return Workload(label, {OURS: ours, **peers}, next(iter(peers)), (corpus,), **more)


def auto_tokenizers(label: str, model: str) -> dict[str, Workload]:
    def workload(job: str, loader: Callable[[str, str], Any], **more: Any) -> Workload:
        ours = partial(loader, "isotok.compat.transformers", model)
        peers: dict[str, Loader] = {"transformers": partial(loader, "transformers", model)}
        return against(f"compat.transformers, {label}, {job}", ours, peers, "captions", **more)

    return {
        f"compat-{model}-batches": workload("batches", contenders.auto_batches),
        f"compat-{model}-short": workload("one line", contenders.auto_call, inputs=short_texts),
    }


PUBLISHED = {
    "gpt2": "GPT-2",
    "llama3.1": "Llama 3.1",
    "qwen3": "Qwen 3",
    "gpt-oss": "gpt-oss",
    "deepseek-v3": "DeepSeek V3",
    "llama2-meta": "Llama 2",
    "gemma3": "Gemma 3",
    "bert-base-uncased": "BERT",
    "flan-t5-small": "T5's tokenizer.json",
}
FAST_PEERS = ["gigatoken", "fastokens", "snaptokens", "tokenizers 1.0"]

WORKLOADS = {
    **{model: published(label, model) for model, label in PUBLISHED.items()},
    **{
        f"t5-{corpus}": against(
            f"T5's .model, {corpus.capitalize()}",
            partial(contenders.isotok_batch, "t5"),
            {"sentencepiece": contenders.sentencepiece_t5},
            corpus,
        )
        for corpus in ("english", "multilingual")
    },
    "cl100k": against(
        "cl100k's .tiktoken, English",
        partial(contenders.isotok_batch, "cl100k"),
        {
            "tiktoken": partial(contenders.tiktoken_batch, "cl100k"),
            "gigatoken": contenders.gigatoken_cl100k,
        },
        "english",
    ),
    "clip-rows": against(
        "CLIP rows",
        contenders.isotok_rows,
        {
            "OpenAI's CLIP": contenders.openai_clip_rows,
            "instant-clip-tokenizer": contenders.instant_clip_rows,
            NATIVE: partial(contenders.isotok_rows, is_native=True),
        },
        "captions",
        repeats=True,
    ),
    "short": against(
        "One short line at a time",
        contenders.isotok_encode,
        {
            "tiktoken": contenders.tiktoken_encode,
            **{name: partial(contenders.peer_encode, name) for name in FAST_PEERS},
        },
        "captions",
        inputs=short_texts,
    ),
    **{
        f"decode-{kind}": against(
            f"Decoding {kind}s",
            contenders.isotok_decode,
            {
                "tiktoken": tiktoken,
                **{name: partial(contenders.peer_decode, name) for name in FAST_PEERS},
            },
            "english",
            inputs=inputs,
        )
        for kind, tiktoken, inputs in [
            ("list", contenders.tiktoken_decode, long_id_lists),
            ("array", contenders.tiktoken_decode_array, long_id_arrays),
        ]
    },
    "compat-tiktoken": against(
        "compat.tiktoken",
        partial(contenders.encoding_lists, is_ours=True),
        {"tiktoken": partial(contenders.encoding_lists, is_ours=False)},
        "english",
    ),
    **auto_tokenizers("BERT", "bert-base-uncased"),
    **auto_tokenizers("Llama 3", "llama3"),
}
