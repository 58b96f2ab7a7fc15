"""Writes each fuzz target's first inputs into corpus/. src/lib.rs gives their layout."""

import base64
import contextlib
import gzip
import json
import struct
from pathlib import Path

import isotok

_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
LETTERS = [chr(code) for code in [*_PRINTABLE, *range(256, 324)]]
GPT2_MERGES = ["t h", "th e", "Ġ the", "a a", "aa aa", "Ã ©", "1 2", "# #"]
CLIP_MERGES = ["t h", "th e</w>", "a a", "aa a</w>", "Ã ©</w>"]
MARKERS = ["<|startoftext|>", "<|endoftext|>"]
CLIP_SPLIT = r"'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
QWEN_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
REGEXES = [r"^ {2,}|\b\d{1,3}+$", r"(?<=a)[\p{Han}&&[^\x{4e16}]]*?|(?>t|th)e", r"[[:alpha:]\-]\z"]
WORDS = "[PAD]\n[UNK]\r\n[CLS]\n[SEP]\nthe\na\n##a\n\n世\ncafe\n##s\n'\nit\n"
TEXT = "The the it's  12345 cafe\u0301 é <s> <mask> x<|endoftext|>\r\n世界 " + "a" * 70
DIRTY = [
    TEXT,
    "&amp;amp;lt; &#x41; &#1234567; &EACUTE; &notit; <b>&gt;",
    "é — “x” 世界 😀 à la".encode().decode("latin-1"),
    "doesn\u2019t".encode().decode("cp1252").encode().decode("cp1252"),
    "Привет, мир".encode().decode("cp1251") + "\n" + "éü".encode().decode("mac-roman"),
    "\x1b[31m \ufb01 \uff21 \u0130 \u039f\u03a3 \x85\x00\ufeff \u1100\u1161\u11a8 a\u0301\u0323",
    "\ud83d\ude00 \ud800 Ã  Ã\ufffd í\xa0½í¸\x80 À\x80",
]


def vocab(letters: list[str], merges: list[str], *others: str) -> dict[str, int]:
    tokens = [*letters, *(merge.replace(" ", "") for merge in merges), *others]
    return {token: id_ for id_, token in enumerate(tokens)}


def as_bytes(file: object) -> bytes:
    if isinstance(file, bytes):
        return file
    text = file if isinstance(file, str) else json.dumps(file, ensure_ascii=False)
    return text.encode(errors="surrogatepass")


def case(*files: object, choice: int = 0) -> bytes:
    return bytes([choice]) + b"\n=====\n".join(map(as_bytes, [TEXT, *files]))


def split(regex: str, behavior: str) -> dict[str, object]:
    invert = behavior == "Removed"
    return {"type": "Split", "pattern": {"Regex": regex}, "behavior": behavior, "invert": invert}


def sequence(key: str, *stages: object) -> dict[str, object]:
    return {"type": "Sequence", key: stages}


def tokenizer_jsons() -> list[dict[str, object]]:
    # Few letters, so that most mutations fall on the settings.
    letters = [*"theaĠÃ©12#"]
    byte_level = {"type": "ByteLevel", "add_prefix_space": False}
    model = {"type": "BPE", "vocab": vocab(letters, GPT2_MERGES, "<s>"), "merges": GPT2_MERGES}
    added = [
        {"content": "<mask>", "special": True, "lstrip": True, "rstrip": True},
        {"content": "it", "single_word": True, "normalized": False},
        {"content": "é ", "normalized": True, "rstrip": True},
        {"content": " ", "lstrip": True},
        {"content": MARKERS[1], "special": True},
    ]
    start, text = {"SpecialToken": {"id": "s", "type_id": 0}}, {"id": "A", "type_id": 0}
    single = [start, {"Sequence": text}]
    gpt2: dict[str, object] = {
        "version": "1.0",
        "model": model,
        "added_tokens": added,
        "pre_tokenizer": byte_level | {"add_prefix_space": True},
        "decoder": byte_level,
        "post_processor": {"type": "RobertaProcessing", "cls": ["t", 0], "sep": ["h", 1]},
    }
    qwen = gpt2 | {
        "model": model | {"ignore_merges": True, "unk_token": "<s>"},
        "normalizer": {"type": "NFC"},
        "pre_tokenizer": sequence(
            "pretokenizers",
            {"type": "Digits", "individual_digits": False},
            split(QWEN_SPLIT, "Isolated"),
            byte_level | {"use_regex": False},
        ),
        "post_processor": {
            "type": "TemplateProcessing",
            "single": single,
            "pair": [*single, {"Sequence": text | {"id": "B"}}],
            "special_tokens": {"s": {"ids": [1]}},
        },
    }
    clip = gpt2 | {
        "model": {
            "vocab": vocab(letters + [f"{each}</w>" for each in letters], CLIP_MERGES, *MARKERS),
            "merges": [merge.split() for merge in CLIP_MERGES],
            "end_of_word_suffix": "</w>",
        },
        "normalizer": sequence(
            "normalizers",
            {"type": "NFC"},
            {"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "},
            {"type": "Lowercase"},
        ),
        "pre_tokenizer": sequence("pretokenizers", split(CLIP_SPLIT, "Removed"), byte_level),
    }
    return [gpt2, qwen, clip]


def other_kinds() -> list[dict[str, object]]:
    """Each other model, with the stages that it usually has and some that it has not."""

    def stages(key: str, *kinds: str | dict[str, object]) -> dict[str, object]:
        return sequence(key, *({"type": kind} if isinstance(kind, str) else kind for kind in kinds))

    tokens = ["<unk>", *"▁theais'1.é", "<0x0A>", "<0xE4>", "<0xB8>", "<0x96>", "##e", "##a"]
    merges = ["▁ t", "h e", "▁t he", "a a", "▁ ▁", "e ▁"]
    ids, unknown = vocab(tokens, merges), {"unk_token": "<unk>"}
    bpe = {"vocab": ids, "merges": merges, "byte_fallback": True, "fuse_unk": True} | unknown
    metaspace: dict[str, object] = {"type": "Metaspace", "replacement": "▁"}
    spaces: dict[str, object] = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
    rules = base64.b64encode(charsmap({"T": "t", "e\u0301": "é", "\r": "", "界": " a ▁"})).decode()
    bert = dict.fromkeys(["clean_text", "handle_chinese_chars", "lowercase"], True)
    pieces = {"continuing_subword_prefix": "##", "max_input_chars_per_word": 20}
    strip = {"type": "Strip", "content": " ", "start": 1, "stop": 1}
    ctc = {"pad_token": "a", "word_delimiter_token": "▁", "cleanup": True}
    return [
        {
            "model": bpe,
            "normalizer": stages("normalizers", {"prepend": "▁"}, spaces),
            "decoder": stages("decoders", spaces, "ByteFallback", "Fuse", strip),
            "added_tokens": [{"content": "it", "normalized": True}],
        },
        {
            "model": bpe,
            "pre_tokenizer": metaspace | {"prepend_scheme": "first", "split": False},
            "decoder": stages("decoders", {"suffix": "e"}, "ByteFallback", metaspace),
        },
        {
            "model": {"vocab": [[name, -n / 3] for name, n in ids.items()], "unk_id": 0},
            "normalizer": stages("normalizers", "Nmt", {"precompiled_charsmap": rules}, "NFKC"),
            "pre_tokenizer": stages("pretokenizers", "WhitespaceSplit", metaspace),
            "decoder": metaspace,
        },
        {
            "model": {"vocab": ids} | pieces | unknown,
            "normalizer": bert,
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"cls": ["t", 2], "sep": ["h", 3]},
            "decoder": {"prefix": "##", "cleanup": True},
        },
        {
            "model": {"vocab": ids} | unknown,
            "normalizer": stages(
                "normalizers", "NFKD", "StripAccents", {"strip_left": True, "strip_right": True}
            ),
            "pre_tokenizer": stages(
                "pretokenizers",
                "UnicodeScripts",
                split(r"\s", "MergedWithNext"),
                "Punctuation",
                "FixedLength",
                "Whitespace",
            ),
            "decoder": stages("decoders", ctc, "ByteLevel", "Fuse", metaspace),
        },
    ]


def version_2_cases() -> list[bytes]:
    """Each model, with what only version 2.0 of tokenizer.json has."""

    def cut(source: str, syntax: str) -> dict[str, object]:
        return {"type": "Split", "pattern": {"Regex": {"pattern": source, "syntax": syntax}}}

    def spaces(prepend: str, match: str) -> dict[str, object]:
        settings = {"prepend": prepend, "whitespace_match": match}
        return {"type": "Metaspace", "replacement": "▁", **settings}

    single = [{"ids": [1, 2]}, {"seq": "A"}]
    template = {"single": single, "pair": [*single, {"seq": "B", "type_id": 1}]}
    at_start = cut(r"\A", "oniguruma") | {"type": "Replace", "content": " "}
    strip = {"type": "Strip", "strip_left": True, "strip_right": True}
    common = {
        "version": "2.0",
        "role_to_token": {"eos_token": "<s>", "pad_token": "a"},
        "added_tokens": [
            {"content": "<s>", "control": True, "rstrip": True},
            {"content": "it", "single_word": True},
        ],
        "normalizer": sequence("normalizers", {"type": "NFKC"}, strip, at_start),
        "post_processor": {"type": "TemplateProcessing", **template},
    }
    in_bytes = {"vocab": vocab([*"theaĠÃ©12#"], GPT2_MERGES), "byte_level": True}
    in_bytes |= {"type": "BPE", "merges": [merge.split() for merge in GPT2_MERGES]}
    bpe, _, unigram, pieces, words = (kind["model"] for kind in other_kinds())
    before = {"type": "Split", "pattern": {"String": "▁"}, "behavior": "MergedWithNext"}
    stages = [
        (in_bytes, {"type": "PrefixSpace"}, cut(QWEN_SPLIT, "oniguruma")),
        (in_bytes, None, cut(REGEXES[0], "fancy_regex")),
        (bpe, spaces("first", "only_space"), None),
        (unigram, spaces("always", "any_unicode"), before),
        (pieces, None, {"type": "BertPreTokenizer"}),
        (words, spaces("never", "any_unicode"), cut(REGEXES[1], "oniguruma")),
    ]
    keys = ["model", "piece_normalizer", "pre_tokenizer"]
    files = [common | dict(zip(keys, values, strict=True)) for values in stages]
    llama = {"tokenizer_class": "LlamaTokenizer", "legacy": False}
    return [*map(case, files), case(files[0], choice=1), case(files[2], llama)]


def field(number: int, value: int | bytes) -> bytes:
    """One field of a protobuf message."""

    def varint(n: int) -> bytes:
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)

    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def charsmap(rules: dict[str, str]) -> bytes:
    """A double array of one block."""
    units, bases, texts = {0: 0}, {0}, bytearray()

    def place(at: int, keys: dict[bytes, str]) -> None:
        labels = {key[0] if key else 0 for key in keys}
        base = next(
            n for n in range(256) if n not in bases and not {n ^ x for x in labels} & {*units}
        )
        bases.add(base)
        units[at] |= (at ^ base) << 10 | (b"" in keys) << 8
        units.update({base ^ label: label or 1 << 31 | len(texts) for label in labels})
        if b"" in keys:
            texts.extend(keys[b""].encode() + b"\0")
        for label in sorted(labels - {0}):
            place(base ^ label, {k[1:]: v for k, v in keys.items() if k[:1] == bytes([label])})

    place(0, {key.encode(): value for key, value in rules.items()})
    return struct.pack("<257I", 1024, *(units.get(at, 1 << 31) for at in range(256))) + texts


def sentencepiece_cases() -> list[bytes]:
    names = ["<unk>", "<s>", "</s>", "<mask>", *"▁theais'1,.é", "▁t", "he", "▁the", "aa", "aaaa"]
    names += ["▁1,", "▁.", "▁'", "12", "e▁", "ca", "ß", "世", "x<", "▁▁"]
    kinds = {"<unk>": 2, "<s>": 3, "</s>": 3, "<mask>": 4}

    def pieces(names: list[str], kinds: dict[str, int]) -> bytes:
        return b"".join(
            field(1, field(1, name.encode()) + struct.pack("<Bf", 21, -n / 3) + field(3, kind))
            for n, name in enumerate(names)
            for kind in [kinds.get(name, 1)]
        )

    rules = field(2, charsmap({"T": "t", "e\u0301": "é", "\r": "", "\n": " ", "界": " a ▁"}))
    all_bytes = {f"<0x{byte:02X}>": 6 for byte in range(256)}
    words = pieces([name for name in names if "▁" not in name[1:]], kinds)
    models = [
        words,
        words + field(3, rules),
        words + field(3, rules) + field(5, rules),
        words + field(3, field(3, 0) + field(4, 0) + field(5, 0)),
        pieces(names, kinds | {"aa": 5, "he": 5, "x<": 4}) + field(2, field(24, 1)),
        pieces([*names[:8], *all_bytes], kinds | all_bytes) + field(2, field(35, 1)),
    ]
    ids = vocab(["<pad>", *names, ">>x<<"], [])
    # By the family's place in the target: m2m_100, marian and speech_to_text.
    others: dict[int, list[object]] = {6: [ids], 7: [ids, words], 11: [ids]}
    return [
        *(case(model + field(2, field(3, kind)), choice=63) for model in models for kind in (1, 2)),
        *(case(models[1], *others.get(n, []), choice=n) for n in range(21)),
    ]


def gguf(keys: dict[str, object]) -> bytes:
    """Keys without a dot are under `tokenizer.ggml`."""

    def typed(value: object) -> tuple[int, bytes]:
        if isinstance(value, str):
            return 8, struct.pack("<Q", len(value.encode())) + value.encode()
        if isinstance(value, bytes):
            return 9, struct.pack("<IQ", 0, len(value)) + value
        if isinstance(value, list):
            types, items = zip(*map(typed, value), strict=True)
            return 9, struct.pack("<IQ", types[0], len(items)) + b"".join(items)
        number, layout = {bool: (7, "?"), int: (5, "<i"), float: (6, "<f")}[type(value)]
        return number, struct.pack(layout, value)

    file = b"GGUF" + struct.pack("<IQQ", 3, 0, len(keys))
    for key, value in keys.items():
        number, data = typed(value)
        file += typed(key if "." in key else f"tokenizer.ggml.{key}")[1]
        file += struct.pack("<I", number) + data
    return file


def gguf_cases() -> list[bytes]:
    """Each tokenizer model, and some of the patterns."""

    def model(name: str, tokens: list[str], **keys: object) -> bytes:
        marked = {"<unk>": 2, "<s>": 3, "</s>": 3, "<mask>": 4}
        types = [*marked.values(), *(6 if it.startswith("<0x") else 1 for it in tokens)]
        common: dict[str, object] = {
            "general.architecture": "llama",
            "general.name": "phi3",
            "llama.context_length": 64,
            "tokenizer.chat_template": "{{ messages }}",
            "tokenizer.chat_template.rag": "{{ documents }}",
            "model": name,
            "tokens": [*marked, *tokens],
            "token_type": types,
        }
        ids = {"unknown_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "seperator_token_id": 2}
        return gguf(common | ids | keys)

    pieces = [*"▁theais'1,.é\n", "▁t", "he", "▁the", "aa", "aaaa", "\n\n"]
    with_bytes = [*(f"<0x{byte:02X}>" for byte in range(256)), *pieces]
    scores = [-n / 3 for n in range(4 + len(with_bytes))]
    rules = charsmap({"T": "t", "e\u0301": "é", "\r": ""})
    in_bytes = list(vocab(LETTERS, GPT2_MERGES))
    files = [
        *(
            model("gpt2", in_bytes, merges=GPT2_MERGES, pre=pre)
            for pre in ["gpt-2", "llama-bpe", "qwen2", "deepseek-coder", "falcon", "gpt-4o"]
        ),
        model("llama", with_bytes, scores=scores, add_space_prefix=True),
        model("gemma4", with_bytes, merges=["▁ t", "h e", "▁t he", "a a", "\n \n"]),
        model("t5", pieces, scores=scores[: 4 + len(pieces)], precompiled_charsmap=rules),
        model("bert", pieces, add_sep_token=True),
    ]
    return [*map(case, files), case(files[0], choice=1)]


def tekken_cases(tokens: list[bytes]) -> list[bytes]:
    ranks = [
        {"rank": rank, "token_bytes": base64.b64encode(token).decode()}
        for rank, token in enumerate(tokens)
    ]
    config = {"pattern": QWEN_SPLIT, "default_vocab_size": 284, "default_num_special_tokens": 24}
    listed = [{"rank": n, "token_str": name} for n, name in enumerate(["<unk>", "<s>", "</s>"])]
    return [
        case({"config": config | {"version": version}, "vocab": ranks, "special_tokens": special})
        for version, special in [("v3", None), ("v13", listed)]
    ]


def seeds() -> dict[str, list[bytes]]:
    gpt2, clip = "\n".join(["#version: 0.2", *GPT2_MERGES]), "\r\n".join(CLIP_MERGES)
    clip_letters = LETTERS + [f"{letter}</w>" for letter in LETTERS]
    tokens = [bytes([byte]) for byte in range(256)] + [b"th", b"the", b"aa", b"aaaa", b" caf"]
    ranks = "".join(f"{base64.b64encode(token).decode()} {n}\n" for n, token in enumerate(tokens))
    names = {"bos_token": "<s>", "eos_token": {"content": "</s>"}, "extra_special_tokens": ["é"]}
    listed = {"added_tokens_decoder": {"700": {"content": "<mask>", "lstrip": True}}}
    return {
        "clean": [as_bytes(text) for text in DIRTY],
        "merges": [
            case(gpt2),
            case(clip),
            case(gzip.compress(gpt2.encode(), mtime=0)),
            case(gzip.compress(clip.encode(), compresslevel=0, mtime=0)),
            case(gpt2, vocab(["<s>", "<pad>", "</s>", "<unk>", *LETTERS], GPT2_MERGES, "<mask>")),
            case(clip, vocab(clip_letters, CLIP_MERGES, *MARKERS)),
        ],
        "sentencepiece": sentencepiece_cases(),
        "gguf": gguf_cases(),
        "tekken": tekken_cases(tokens),
        "tiktoken": [case(ranks, choice=choice) for choice in range(5)],
        "tokenizer_json": [
            *(case(file, choice=n) for file in tokenizer_jsons() for n in (0, 1)),
            *map(case, other_kinds()),
        ],
        "tokenizer_json_2": version_2_cases(),
        "regex": [as_bytes(f"{regex}\n{TEXT}") for regex in [QWEN_SPLIT, CLIP_SPLIT, *REGEXES]],
        "vocab_txt": [case(WORDS), case(WORDS, {"tokenizer_class": "MPNetTokenizer"}, choice=1)],
        "folder": [
            case(file, settings, names, {"<x>": 800}, {"model_type": kind})
            for file in [gpt2, clip, tokenizer_jsons()[0], *other_kinds()]
            for settings, kind in [
                ({"add_bos_token": True, "add_prefix_space": True}, "gpt2"),
                (listed | names | {"tokenizer_class": "RobertaTokenizerFast"}, "qwen2"),
                ({"add_prefix_space": False, "legacy": False, "max_len": float("inf")}, "llama"),
                ({"do_lower_case": False, "image_token": "<i>", "language": "de"}, "bert"),
                ({"mask_token": "<s>", "pad_token": "<s>"}, "deberta"),
            ]
        ],
    }


def packed_cases(cases: dict[str, list[bytes]]) -> list[bytes]:
    """The tokenizers of other targets' inputs, packed, and without the checksum."""
    packed = []
    for target in [
        "merges",
        "gguf",
        "tekken",
        "tokenizer_json",
        "tokenizer_json_2",
        "sentencepiece",
    ]:
        for content in cases[target]:
            with contextlib.suppress(isotok.IsotokError):
                packed.append(case(isotok.load(content.split(b"\n=====\n")[1]).pack()[:-4]))
    return list(dict.fromkeys(packed))


if __name__ == "__main__":
    cases = seeds()
    for target, inputs in {**cases, "packed": packed_cases(cases)}.items():
        folder = Path(__file__).parent / "corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(content)
