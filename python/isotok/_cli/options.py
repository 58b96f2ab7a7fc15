"""Options that several subcommands share."""

import dataclasses
import functools
import os
import re
from collections.abc import Callable
from typing import Any

import click

import isotok
from isotok._cli.reading import point_to_file_option, read_file, read_text
from isotok._runtime import messages

Command = Callable[..., None]

HUB_PREFIX = "hf:"

TEXT_HELP = """Several TEXT arguments are joined by spaces; put -- before one that starts with a
dash. With none, --file or else standard input is one text in UTF-8. Its byte order mark and final
newlines are dropped and CRLF becomes LF, so a file gives the same result however it was saved. Use
--raw to tokenize every byte."""


LIMIT_NAMES = [field.name for field in dataclasses.fields(isotok.Limits)]


def read_limits(
    _context: click.Context, _option: click.Parameter, settings: tuple[str, ...]
) -> isotok.Limits:
    limits = {}
    for setting in settings:
        name, _, value = setting.replace("-", "_").partition("=")
        if name not in LIMIT_NAMES or not re.fullmatch("[0-9]{1,18}", value):
            raise click.BadParameter(
                f"{setting!r} is not NAME=VALUE, with a whole number for one of "
                f"{', '.join(LIMIT_NAMES)}."
            )
        limits[name] = int(value)
    return isotok.Limits(**limits)


def switch(name: str, help_text: str) -> Callable[[Command], Command]:
    """--NAME and --no-NAME. With neither, the model's own setting holds."""
    return click.option(f"--{name}/--no-{name}", default=None, help=help_text)


LOAD_OPTIONS = {
    "vocab": click.option(
        "--vocab", metavar="PATH", help="The JSON that goes with a merges or .model file."
    ),
    "pattern": click.option(
        "--pattern", metavar="NAME|REGEX", help="How to split text, such as cl100k."
    ),
    "clean": click.option("--clean", metavar="NAME", help="CLIP's clean-up, such as openai."),
    "num_merges": click.option(
        "--num-merges", type=int, metavar="N", help="Use the first N merges of a merges file."
    ),
    "family": click.option(
        "--family", metavar="NAME", help="The family of a SentencePiece model, such as t5."
    ),
    "src_lang": click.option("--src-lang", metavar="CODE", help="The source's language."),
    "tgt_lang": click.option("--tgt-lang", metavar="CODE", help="The target's language."),
    "side": click.option(
        "--side", metavar="source|target", help="Which side of a translation model to encode."
    ),
    "legacy": switch("legacy", "T5, Llama: start a new word after a special token."),
    "extra_ids": click.option("--extra-ids", type=int, metavar="N", help="T5: how many sentinels."),
    "do_lower_case": switch("do-lower-case", "Put the text in lower case first."),
    "remove_space": switch("remove-space", "Albert, XLNet: trim and collapse whitespace."),
    "keep_accents": switch("keep-accents", "Albert, XLNet: leave accents on their letters."),
    "split_by_punct": switch("split-by-punct", "Deberta: split at punctuation first."),
    "prefer": click.option(
        "--prefer", metavar="tokenizer.json", help="Read that where there is a .model file too."
    ),
    "strip_accents": switch("strip-accents", "BERT: take accents off their letters."),
    "tokenize_chinese_chars": switch("tokenize-chinese-chars", "BERT: make each one a word."),
    "add_prefix_space": switch("add-prefix-space", "Treat the first word like the others."),
    "add_bos_token": switch("add-bos-token", "Start with the marker."),
    "add_eos_token": switch("add-eos-token", "End with the marker."),
    "language": click.option("--language", metavar="CODE", help="Whisper: the speech's language."),
    "task": click.option("--task", metavar="transcribe|translate", help="Whisper: what to do."),
    "predict_timestamps": switch("predict-timestamps", "Whisper: leave out <|notimestamps|>."),
    "fix_mistral_regex": switch("fix-mistral-regex", "Mistral: mend a wrong split pattern."),
    "limits": click.option(
        "--limit",
        "limits",
        multiple=True,
        callback=read_limits,
        metavar="NAME=VALUE",
        help=f"Set one of {', '.join(LIMIT_NAMES)}. Can be repeated.",
    ),
}


def with_load_options(command: Command) -> Command:
    """Add the options of `isotok.load`, and pass them as `load_options`."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        load_options = {name: options.pop(name) for name in LOAD_OPTIONS}
        command(load_options=load_options, **options)

    for option in reversed(LOAD_OPTIONS.values()):
        option(run)
    return run


def _load_from_hub(name: str, load_options: dict[str, Any]) -> isotok.Tokenizer:
    """`name` is ORG/NAME, then any subfolder, GGUF file or packed file, then any @REVISION."""
    path, _, revision = name.partition("@")
    parts = path.split("/")
    repo, subfolder = "/".join(parts[:2]), "/".join(parts[2:])
    place: dict[str, Any] = {
        "file" if subfolder.lower().endswith((".gguf", ".isotok")) else "subfolder": subfolder
    }
    # Standard error is for one line, if anything goes wrong.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        return isotok.from_pretrained(repo, revision=revision or None, **(load_options | place))
    except isotok.IsotokError:
        raise
    # The errors of huggingface_hub.
    except (ImportError, OSError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise isotok.VocabularyError(messages.unreadable(HUB_PREFIX + name, reason)) from error


def load(source: str, load_options: dict[str, Any]) -> isotok.Tokenizer:
    try:
        if source.startswith(HUB_PREFIX):
            return _load_from_hub(source.removeprefix(HUB_PREFIX), load_options)
        return isotok.load(source, **load_options)
    except isotok.VocabularyError as error:
        in_python, here = map(messages.seems_on_hub, ["from_pretrained", HUB_PREFIX + source])
        raise isotok.VocabularyError(str(error).replace(in_python, here)) from error
    except (isotok.InputError, TypeError) as error:
        raise click.UsageError(f"{error}.") from error


def with_tokenizer(command: Command) -> Command:
    """Add -t, and pass what it loads as `tokenizer`."""

    @click.option(
        "-t",
        "--tokenizer",
        "source",
        required=True,
        metavar="SOURCE",
        help="gpt2, clip, a vocabulary file, a model's folder, hf:ORG/NAME on the hub, or one of "
        "tiktoken's encodings, such as cl100k_base.",
    )
    @with_load_options
    @functools.wraps(command)
    def run(source: str, load_options: dict[str, Any], **options: Any) -> None:
        command(tokenizer=load(source, load_options), **options)

    return run


def with_text(command: Command) -> Command:
    """Add TEXT and how to encode it, and pass `text`, `add_special` and `parse_special`."""

    @click.argument("words", nargs=-1, metavar="[TEXT]...")
    # Of an option that is given twice, click would keep the last in silence.
    @click.option(
        "--file", "paths", multiple=True, metavar="PATH", help="Read the text from this file."
    )
    @click.option("--add-special", is_flag=True, help="Add the model's start and end tokens.")
    @click.option(
        "--parse-special",
        is_flag=True,
        help="Read markers such as <|endoftext|> as special tokens, not as text.",
    )
    @click.option("--raw", is_flag=True, help="Take the file or standard input exactly as it is.")
    @functools.wraps(command)
    def run(words: tuple[str, ...], paths: tuple[str, ...], raw: bool, **options: Any) -> None:
        if paths and (words or len(paths) > 1):
            raise click.UsageError("Give one text: TEXT arguments, or one --file.")
        point_to_file_option(words)
        text = read_file(paths[0], raw=raw) if paths else read_text(words, raw=raw)
        command(text=text, **options)

    return run


def json_option(shape: str) -> Callable[[Command], Command]:
    return click.option("--json", "as_json", is_flag=True, help=f"Print JSON: {shape}.")
