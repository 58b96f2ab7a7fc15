"""The pre-tokenizers of tokenizer.json that isotok supports."""

from helpers.tiny import byte_level, sequence, split

GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
LLAMA3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
UPPER, LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
PATTERNS = {
    "gpt2": GPT2,
    "r50k, older": GPT2.replace("'s|'t|'re|'ve|'m|'ll|'d", "'(?:[sdmt]|ll|ve|re)"),
    "r50k": r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s",
    "llama3": LLAMA3,
    "llama3, with real line ends": LLAMA3.replace(r"\r", "\r").replace(r"\n", "\n"),
    "cl100k, older": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+",
    "cl100k": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    "qwen2": LLAMA3.replace("{1,3}", ""),
    "o200k": "".join(
        rf"[^\r\n\p{{L}}\p{{N}}]?{word}(?i:'s|'t|'re|'ve|'m|'ll|'d)?|"
        for word in (f"{UPPER}*{LOWER}+", f"{UPPER}+{LOWER}*")
    )
    + r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
}


def digits(individual):
    return {"type": "Digits", "individual_digits": individual}


def after_split(regex, **fields):
    return sequence(split(regex, **fields), byte_level(use_regex=False))


DEEPSEEK = [
    r"\p{N}{1,3}",
    "[一-龥\u3040-ゟ゠-ヿ]+",
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+"""
    r"| ?[\p{P}\p{S}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
]
SPLITTERS = {
    "deepseek": sequence(*map(split, DEEPSEEK), byte_level(use_regex=False)),
    **{name: after_split(regex) for name, regex in PATTERNS.items()},
    "inverted": after_split(LLAMA3, behavior="Removed", invert=True),
    "inverted and isolated": after_split(LLAMA3, invert=True),
    "prefix space": byte_level(add_prefix_space=True),
    "single digits": sequence(digits(True), byte_level()),
    "runs of digits": sequence(digits(False), byte_level()),
    "digits and prefix space": sequence(digits(False), byte_level(add_prefix_space=True)),
    "digits and a split": sequence(digits(False), after_split(LLAMA3)),
}
