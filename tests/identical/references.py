"""The references behind the table's expected values, each with isotok's method names.

Nothing here imports isotok. A new kind of model needs a class, and a line in `reference_for`.
"""

import base64
import codecs
import gzip
import json
import tempfile
from itertools import accumulate
from pathlib import Path

import sentencepiece
import tiktoken
import tokenizers
import transformers
from tokenizers import models, pre_tokenizers, processors

from helpers.openai_files import shipped_merges
from helpers.splitters import PATTERNS
from helpers.trainer import bpe_trainer
from reference import clip
from reference.bpe import LETTER_OF, unspell
from reference.gpt2 import END, Gpt2

# From tiktoken_ext.openai_public, which would download the files to say so.
STANDARD_FILES = {"cl100k_base.tiktoken": {"pattern": "cl100k", "special_tokens": {END: 100257}}}
SLOW_CLASSES = {
    "albert": "Albert",
    "deberta_v2": "DebertaV2",
    "marian": "Marian",
    "mbart50": "MBart50",
    "t5": "T5",
    "xlm_roberta": "XLMRoberta",
    "xlnet": "XLNet",
}


def well_formed(text):
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Stream:
    """Python's own incremental decoder, on the bytes of each id."""

    def __init__(self, bytes_of, errors):
        self.bytes_of, self.decoder = bytes_of, codecs.getincrementaldecoder("utf-8")(errors)

    def step(self, id_):
        return self.decoder.decode(self.bytes_of(id_))

    def flush(self):
        return self.decoder.decode(b"", final=True)


class Reference:
    """What follows from `encode`, `decode_bytes` and `get_vocab`."""

    def count(self, text, **options):
        return len(self.encode(text, **options))

    def encode_batch(self, texts, **options):
        rows = [self.encode(text, **options) for text in texts]
        offsets = [0, *accumulate(map(len, rows))]
        return {"ids": [id_ for row in rows for id_ in row], "offsets": offsets, "rows": rows}

    def tokenize(self, text, **options):
        tokens = {id_: token for token, id_ in self.get_vocab().items()}
        return [tokens[id_] for id_ in self.encode(text, **options)]

    def decode(self, ids, errors="replace", **options):
        return self.decode_bytes(ids, **options).decode(errors=errors)

    def decode_stream(self, errors="replace", **options):
        return Stream(lambda id_: self.decode_bytes([id_], **options), errors)

    def convert_tokens_to_string(self, tokens):
        return self.decode([self.token_to_id(token) for token in tokens])

    def vocab_size(self):
        return max(self.get_vocab().values()) + 1

    def token_to_id(self, token):
        return self.get_vocab().get(token)

    def id_to_token(self, id_):
        return next((token for token, own in self.get_vocab().items() if own == id_), None)


def arrays(tokenizer, inputs, names=("input_ids", "attention_mask"), **options):
    """What `tokenizers` makes of a call's options. Windows are its overflowing encodings."""
    max_length, truncation = options.get("max_length"), options.get("truncation")
    if truncation or options.get("windows"):
        strategy = truncation if isinstance(truncation, str) else "longest_first"
        if options.get("windows") and any(isinstance(row, tuple) for row in inputs):
            strategy = "only_second"
        side = options.get("truncation_side", "right")
        tokenizer.enable_truncation(
            max_length, stride=options.get("overlap", 0), strategy=strategy, direction=side
        )
    if padding := options.get("padding", True):
        own = tokenizer.padding or {}
        tokenizer.enable_padding(
            direction=options.get("padding_side", own.get("direction", "right")),
            pad_id=options.get("pad_id", own.get("pad_id", 0)),
            pad_type_id=own.get("pad_type_id", 0),
            length=max_length if padding == "max_length" else None,
            pad_to_multiple_of=options.get("pad_to_multiple_of"),
        )
    else:
        tokenizer.no_padding()
    how = options.get("pre_split", False), options.get("add_special", True)
    encodings = tokenizer.encode_batch(inputs, *how)
    rows = [
        (row, window)
        for row, head in enumerate(encodings)
        for window in [head, *(head.overflowing if options.get("windows") else [])]
    ]
    fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
    columns = {name: [getattr(window, fields[name]) for _, window in rows] for name in names}
    if options.get("offsets"):
        columns["offsets"] = [window.offsets for _, window in rows]
        for name in ["word_ids", "sequence_ids"]:
            places = [getattr(window, name) for _, window in rows]
            columns[name] = [[-1 if at is None else at for at in row] for row in places]
    return columns | ({"rows": [row for row, _ in rows]} if options.get("windows") else {})


class Merges(Reference):
    """GPT-2 and CLIP, whose rows `tokenizers` lays out from the ids, each written as a word."""

    markers, defaults = ((), ()), ()

    def get_vocab(self):
        return self.vocab

    def __call__(self, texts, parse_special=False, **options):
        texts = [texts] if isinstance(texts, str) else texts
        rows = [self.encode(text, parse_special=parse_special) for text in texts]
        words = {str(id_): id_ for row in rows for id_ in row}
        tokenizer = tokenizers.Tokenizer(models.WordLevel(words))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        before, after = ([str(id_) for id_ in side] for side in self.markers)
        tokenizer.post_processor = processors.TemplateProcessing(
            single=[*before, "$A", *after],
            special_tokens=[(word, int(word)) for word in before + after],
        )
        inputs = [" ".join(map(str, row)) for row in rows]
        return arrays(tokenizer, inputs, **{**dict(self.defaults), **options})


class Tiktoken(Merges):
    def __init__(self, ranks, merges=None, pattern="gpt2", special_tokens=()):
        self.merges, self.special = merges, dict(special_tokens)
        self.encoding = tiktoken.Encoding(
            "case", pat_str=PATTERNS[pattern], mergeable_ranks=ranks, special_tokens=self.special
        )
        self.vocab = {"".join(map(LETTER_OF.get, token)): id_ for token, id_ in ranks.items()}
        self.vocab |= self.special

    @classmethod
    def from_merges(cls, merges, special_tokens=(), **options):
        ranks = {unspell(token): id_ for id_, token in enumerate(Gpt2(merges).tokens[:-1])}
        special_tokens = {END: len(ranks), **dict(special_tokens)}
        return cls(ranks, merges, special_tokens=special_tokens, **options)

    def encode(self, text, add_special=False, parse_special=False):
        allowed = "all" if parse_special else set()
        return self.encoding.encode(text, allowed_special=allowed, disallowed_special=())

    def normalize(self, text):
        return well_formed(text)

    def decode_bytes(self, ids, skip_special=False):
        skipped = self.special.values() if skip_special else ()
        return self.encoding.decode_bytes([id_ for id_ in ids if id_ not in skipped])

    def encode_with_offsets(self, text, **options):
        tokenizer = tokenizers.Tokenizer(models.BPE(self.vocab, self.merges))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.add_special_tokens(list(self.special))
        return TokenizerJson(tokenizer.to_str()).encode_with_offsets(well_formed(text), **options)


class Clip(Merges):
    defaults = (("max_length", 77), ("padding", "max_length"))

    def __init__(self, merges, clean="openai"):
        assert clean == "openai"
        self.plain = clip.Clip(merges)
        self.vocab = self.plain.vocab
        self.markers = [[self.vocab[marker]] for marker in clip.MARKERS]

    def encode(self, text, add_special=False, parse_special=False):
        ids = self.plain.encode(text, parse_special)
        return self.markers[0] + ids + self.markers[1] if add_special else ids

    def normalize(self, text):
        return clip.normalize(text)

    def decode_bytes(self, ids, skip_special=False):
        skipped = self.markers if skip_special else ()
        return self.plain.decode_bytes([id_ for id_ in ids if [id_] not in skipped])


class OpenClip:
    def __init__(self, clean):
        from open_clip.tokenizer import SimpleTokenizer

        tokenizer = SimpleTokenizer(clean=clean)
        self.encode, self.normalize = tokenizer.encode, tokenizer.clean_fn


class TokenizerJson(Reference):
    def __init__(self, text, names=None):
        self.text, self.names = text, names or ("input_ids", "attention_mask")

    def tokenizer(self, parse_special=False):
        tokenizer = tokenizers.Tokenizer.from_str(self.text)
        tokenizer.encode_special_tokens = not parse_special
        return tokenizer

    def without_markers(self):
        """Unigram would find a special token among its pieces, so those are renamed."""
        document = json.loads(self.text)
        if document["model"].get("type") != "Unigram":
            return self.tokenizer()
        special = [token for token in document["added_tokens"] if token["special"]]
        for token in special:
            token["content"] = document["model"]["vocab"][token["id"]][0] = f"\0{token['id']}"
        return tokenizers.Tokenizer.from_str(json.dumps(document))

    def get_vocab(self):
        return dict(sorted(self.tokenizer().get_vocab().items(), key=lambda item: item[1]))

    def encode_with_offsets(self, text, add_special=False, parse_special=False):
        tokenizer = self.tokenizer(True) if parse_special else self.without_markers()
        tokenizer.no_padding()
        tokenizer.no_truncation()
        encoding = tokenizer.encode(text, add_special_tokens=add_special)
        return encoding.ids, encoding.offsets

    def encode(self, text, **options):
        return self.encode_with_offsets(text, **options)[0]

    def tokenize(self, text):
        return self.tokenizer().encode(text, add_special_tokens=False).tokens

    def normalize(self, text):
        return self.tokenizer().normalizer.normalize_str(text)

    def decode(self, ids, skip_special=False):
        return self.tokenizer().decode(ids, skip_special)

    def with_special_tokens(self, tokens):
        tokenizer = self.tokenizer()
        tokenizer.add_special_tokens(tokens)
        return TokenizerJson(tokenizer.to_str(), self.names)

    def with_tokens(self, tokens):
        tokenizer = self.tokenizer()
        tokenizer.add_tokens(tokens)
        return TokenizerJson(tokenizer.to_str(), self.names)

    def decode_batch(self, rows, skip_unknown):
        """`tokenizers` always skips an id that it lacks, but takes no negative one."""
        return [self.decode([id_ for id_ in ids if id_ >= 0]) for ids in rows]

    def __call__(self, texts, pairs=None, parse_special=False, **options):
        tokenizer = self.tokenizer(parse_special)
        inputs = list(zip(texts, pairs, strict=True)) if pairs else texts
        return arrays(tokenizer, inputs, self.names, **options)


class PrefixStream:
    """What each id adds to the text of all the ids so far, once its last character is whole."""

    def __init__(self, decode):
        self.decode, self.ids, self.given = decode, [], ""

    def step(self, id_):
        self.ids.append(id_)
        before, self.given = self.given, self.decode(self.ids).rstrip("\ufffd")
        return self.given.removeprefix(before)


class SentencePiece(Reference):
    def __init__(self, model):
        self.model = model = sentencepiece.SentencePieceProcessor(model_proto=model)
        self.encode, self.decode, self.normalize = model.encode, model.decode, model.normalize
        self.tokenize, self.convert_tokens_to_string = model.encode_as_pieces, model.decode_pieces

    def get_vocab(self):
        return {self.model.id_to_piece(id_): id_ for id_ in range(len(self.model))}

    def encode_with_offsets(self, text):
        return self.encode(text), self.model.encode(text, return_type="offset_mapping")["offsets"]

    def decode_stream(self):
        return PrefixStream(self.decode)


class Transformers(Reference):
    """A slow class, on a folder of the files."""

    def __init__(self, kind, files, side="source", **options):
        self.folder, self.is_target = tempfile.TemporaryDirectory(), side == "target"
        kind = getattr(transformers, f"{kind}Tokenizer")
        for name, content in files.items():
            Path(self.folder.name, name or kind.vocab_files_names["vocab_file"]).write_bytes(
                content
            )
        self.slow = kind.from_pretrained(self.folder.name, **options)

    def get_vocab(self):
        return self.slow.get_vocab()

    def ask(self, texts, pairs, parse_special, **options):
        names = ("text_target", "text_pair_target") if self.is_target else ("text", "text_pair")
        inputs = dict(zip(names, (texts, pairs), strict=True))
        return self.slow(**inputs, split_special_tokens=not parse_special, **options)

    def encode(self, text, add_special=False, parse_special=False):
        return self.ask(text, None, parse_special, add_special_tokens=add_special)["input_ids"]

    def decode(self, ids, skip_special=False):
        return self.slow.decode(ids, skip_special_tokens=skip_special)

    def __call__(self, texts, pairs=None, parse_special=False, **options):
        return dict(self.ask(texts, pairs, parse_special, **options))


class Chats:
    """`apply_chat_template`, on a folder of the files."""

    def __init__(self, files):
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            self.fast = transformers.PreTrainedTokenizerFast.from_pretrained(folder)

    def apply(self, messages, template=None, **options):
        return self.fast.apply_chat_template(messages, chat_template=template, **options)

    def render_chat(self, messages, **options):
        return self.apply(messages, tokenize=False, **options)

    def encode_chat(self, messages, parse_special=False, **options):
        return self.apply(messages, **options)

    def encode_chat_with_mask(self, messages, **options):
        both = self.apply(messages, return_dict=True, return_assistant_tokens_mask=True, **options)
        return [both["input_ids"], both["assistant_masks"]]


def from_merges(merges, num_merges=None, **options):
    merges = merges[:num_merges]
    is_clip = any(right.endswith(clip.WORD_END) for _, right in merges)
    return (Clip if is_clip else Tiktoken.from_merges)(merges, **options)


def from_one_file(name, content, **options):
    text = (gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content).decode("utf-8-sig")
    if text.startswith("{"):
        return TokenizerJson(text, **options)
    if text.startswith("[PAD]"):
        vocab = {token: id_ for id_, token in enumerate(text.splitlines())}
        return TokenizerJson(tokenizers.BertWordPieceTokenizer(vocab, **options).to_str())
    lines = [line.split() for line in text.splitlines() if not line.startswith("#version")]
    if text.startswith("AA== "):
        ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
        return Tiktoken(ranks, **STANDARD_FILES.get(name, {}), **options)
    return from_merges([tuple(line) for line in lines if line], **options)


def reference_for(source, limits=None, vocab=None, **options):
    """The reference for the arguments of `isotok.load`. Limits decide no value."""
    if isinstance(source, str):
        if options.get("clean", "openai") != "openai":
            return OpenClip(**options)
        return from_merges(shipped_merges(source), **options)
    if isinstance(source, dict) and "$train" in source:
        return TokenizerJson(bpe_trainer(map(well_formed, source["$train"]), **options))
    files = dict(source) if isinstance(source, dict) else {"": source}
    if "chat_template.jinja" in files:
        return Chats(files)
    config = json.loads(files.get("config.json", b"{}"))
    if family := options.pop("family", config.get("model_type", "").replace("-", "_")):
        return Transformers(SLOW_CLASSES[family], files, **options)
    if vocab:
        files = {"merges.txt": source, "vocab.json": vocab}
    if "vocab.json" in files:
        # The slow class skips the first line, whatever it holds.
        files["merges.txt"] = b"#version: 0.2\n" + files["merges.txt"]
        return Transformers("Roberta", files, **options)
    if settings := files.pop("tokenizer_config.json", None):
        options["names"] = json.loads(settings)["model_input_names"]
    [(name, content)] = files.items()
    # A SentencePiece model starts with the tag of its first piece.
    return SentencePiece(content) if content[0] == 0x0A else from_one_file(name, content, **options)
