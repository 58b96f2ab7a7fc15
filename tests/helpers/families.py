"""Small files for each SentencePiece family, as its slow class in transformers takes them."""

import io
import json
from functools import cache

import pytest

import isotok
from helpers.corpora import corpus
from helpers.spm_models import model_file

sentencepiece = pytest.importorskip("sentencepiece")

# Each family's class, and the special pieces that its models have.
FAMILIES = {
    "albert": ("Albert", "albert"),
    "barthez": ("Barthez", "fairseq"),
    "bert_generation": ("BertGeneration", "usual"),
    "big_bird": ("BigBird", "big_bird"),
    "camembert": ("Camembert", "usual"),
    "deberta_v2": ("DebertaV2", "deberta"),
    "gemma": ("Gemma", "gemma"),
    "llama": ("Llama", "llama"),
    "m2m_100": ("M2M100", "usual"),
    "marian": ("Marian", "usual"),
    "mbart50": ("MBart50", "usual"),
    "pegasus": ("Pegasus", "t5"),
    "reformer": ("Reformer", "usual"),
    "speech_to_text": ("Speech2Text", "speech"),
    "t5": ("T5", "t5"),
    "xlm_prophetnet": ("XLMProphetNet", "usual"),
    "xlm_roberta": ("XLMRoberta", "usual"),
    "xlnet": ("XLNet", "xlnet"),
}
FAIRSEQ = {"bos_id": 0, "pad_id": 1, "eos_id": 2, "unk_id": 3}
T5 = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
SPOKEN = [f"<lang:{code}>" for code in ["pt", "fr", "ru", "nl", "ro", "it", "es", "de"]]
VERBATIM = {"normalization_rule_name": "identity", "remove_extra_whitespaces": False}
LLAMA = {**VERBATIM, "model_type": "bpe", "byte_fallback": True, "vocab_size": 650}
LAYOUTS = {
    "llama": {**LLAMA, "allow_whitespace_only_pieces": True},
    "gemma": {
        **LLAMA,
        "pad_id": 0,
        "eos_id": 1,
        "bos_id": 2,
        "unk_id": 3,
        "bos_piece": "<bos>",
        "eos_piece": "<eos>",
        "add_dummy_prefix": False,
        "user_defined_symbols": ["\n", "▁▁", "<b>"],
    },
    "usual": {},
    "target": {"model_type": "bpe", "vocab_size": 300},
    "fairseq": {**FAIRSEQ, "model_type": "bpe"},
    "speech": {**FAIRSEQ, "user_defined_symbols": SPOKEN},
    "t5": T5,
    "t5_bytes": {**T5, "byte_fallback": True, "vocab_size": 650},
    "albert": {
        "pad_id": 0,
        "unk_id": 1,
        "bos_id": -1,
        "eos_id": -1,
        "control_symbols": ["[CLS]", "[SEP]", "[MASK]"],
        "user_defined_symbols": ["(", ")", '"', "-", "."],
    },
    "big_bird": {
        "pad_id": 0,
        "eos_id": 1,
        "bos_id": 2,
        "unk_id": 6,
        "model_type": "bpe",
        "user_defined_symbols": ["[CLS]", "[SEP]", "[MASK]"],
    },
    "deberta": {
        "pad_id": 0,
        "bos_id": 1,
        "eos_id": 2,
        "unk_id": 3,
        "byte_fallback": True,
        "pad_piece": "[PAD]",
        "bos_piece": "[CLS]",
        "eos_piece": "[SEP]",
        "unk_piece": "[UNK]",
        "vocab_size": 650,
    },
    "xlnet": {
        "control_symbols": ["<cls>", "<sep>", "<pad>", "<mask>", "<eod>"],
        "user_defined_symbols": ["<eop>"],
    },
    # Hides none of a family's own handling of whitespace.
    "verbatim": VERBATIM,
}


@cache
def trained(layout, **more):
    numbers = [f"in {year}, x{year % 10}, and {year % 13}, " for year in range(1990, 2020)]
    lines = [line for line in corpus("captions")[:500] if line.isascii()] + numbers * 5
    options = {"vocab_size": 400, "character_coverage": 1, **LAYOUTS[layout], **more}
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*lines, "café É naïve ß"]),
        model_writer=model,
        split_by_number=False,
        split_by_unicode_script=False,
        num_threads=1,
        minloglevel=2,
        **options,
    )
    return model.getvalue()


def model_bytes(name):
    if name in LAYOUTS:
        return trained(name)
    return model_file(name.removesuffix(".model"))


def vocab_json(first, *models):
    """Numbers the pieces in another order, lacks some, and has a token that is no piece."""
    pieces = set()
    for model in models:
        processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        pieces.update(map(processor.id_to_piece, range(len(processor))))
    tokens = dict.fromkeys([*first, *sorted(pieces - {"▁of", "w"}), "🙂"])
    return json.dumps({token: id_ for id_, token in enumerate(tokens)}).encode()


def write_files(folder, family, model_name=None):
    """The family's files, by the names of the slow class's arguments."""
    model = model_bytes(model_name or FAMILIES[family][1])
    if family == "marian":
        target = trained("target")
        files = {
            "source_spm": ("source.spm", model),
            "target_spm": ("target.spm", target),
            "vocab": (
                "vocab.json",
                vocab_json(["</s>", "<unk>", "<pad>", ">>fr<<"], model, target),
            ),
        }
    elif family in ("m2m_100", "speech_to_text"):
        # Speech2Text takes a language's id from the model, so both files must agree on it.
        first = ["<s>", "<pad>", "</s>", "<unk>", *(SPOKEN if family == "speech_to_text" else [])]
        files = {
            "spm_file": ("any.model", model),
            "vocab_file": ("vocab.json", vocab_json(first, model)),
        }
    else:
        files = {"vocab_file": ("any.model", model)}
    for name, content in files.values():
        (folder / name).write_bytes(content)
    return {argument: str(folder / name) for argument, (name, _) in files.items()}


def load_files(files, family, **options):
    return isotok.load(
        {path.rpartition("/")[2]: path for path in files.values()}, family=family, **options
    )
