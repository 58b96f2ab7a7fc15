"""Random regular expressions, and the kinds that published tokenizers have."""

from helpers.texts import SPLIT_PARTS

CONTRACTIONS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
NOT_HAN = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]"
# The kinds of pattern that published files have, besides those with a vector splitter.
PUBLISHED = [
    r" ?[^(\s|[.,!?…。，、।۔،])]+",
    r"[0-9][0-9][0-9]",
    r"[\r\n]",
    r"\s?[A-Za-zµÀ-ÖØ-öø-ƺ𐐀-𐑏]+",
    r"\s?[!-/:-~！-／：-～‘-‟　-。]+",
    r"\s+$",
    r"[一-龥぀-ゟ゠-ヿ]+",
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+""",
    rf"[\p{{Han}}]+|[^\r\n\p{{L}}\p{{N}}]?{NOT_HAN}*[\p{{Ll}}&&[^\p{{Han}}]]+{CONTRACTIONS}?",
    rf"{CONTRACTIONS}|[^\r\n\p{{L}}\p{{N}}]?(?:\p{{L}}\p{{M}}*(?: \p{{L}}\p{{M}}*)*)+|\s+(?!\S)",
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,2}| ?[^\s\p{L}\p{N}]++[\r\n]*",
    r"(?:'[sS]|'[tT])|[^\r\n\p{L}\p{N}]?\p{L}+|\s*[\r\n]+|\s+(?!\S)|\s+",
    r"(?=(\d{3})+(?!\d))",
    r"\d{1,3}(?=(?:\d{3})*\b)",
    r"\p{Nd}{1,510}(?=(?>\p{Nd}{3})*(?:\P{Nd}|$))",
    r"(?<!\n)^",
    r"(IMGIMG)((A|B|C|D|E|F|G|H|I){1,4})Z",
    r"([\t\n]|    |  )",
    r"<sentinel:[0-9]+>",
    r"\s*\n\s*|\s{2,}|[\n\r\t]| {2,}",
    r"[\x00-\x08\x0b\x7f]|[\u3040-\u309f]+|[\x{1F300}-\x{1FAFF}]",
    r"\A\s+|\s+\z",
    r"(?i)e[a-z]*?s|t",
    r"[^\p{Latin}\p{Cyrillic}\s]|\p{Hiragana}+",
]
PUBLISHED_PARTS = [*SPLIT_PARTS, *"…。(|の한", "IMGIMGABZ", "<sentinel:12>", "123456"]


def random_regex(rng, depth=2):
    def atom():
        if depth and rng.random() < 0.3:
            opening = rng.choice(["(", "(?:", "(?i:", "(?=", "(?!"])
            group = f"{opening}{random_regex(rng, depth - 1)})"
            return group if opening[-1] in "=!" else group + repeat()
        if rng.random() < 0.15:
            return rng.choice(["^", "$", r"\b", r"\B", r"\A", r"\z", "(?<=a)", r"(?<!\s)"])
        return (
            rng.choice([*"aab .", "[ab]", "[^a]", r"\s", r"\S", r"\d", r"\w", r"\p{Lu}"]) + repeat()
        )

    def repeat():
        return rng.choice(
            ["", "", "", *"*+?", "*?", "+?", "??", "++", "?+", "{2}", "{1,2}", "{2,}"]
        )

    branches = range(rng.randint(1, 2))
    return "|".join("".join(atom() for _ in range(rng.randint(1, 3))) for _ in branches)
