"""The corpus folder that the first release wrote, and the documents in it."""

from helpers.paths import ROOT

FIXTURE = ROOT / "tests/fixtures/corpus-1"
TEXTS = ["Hello world", "", "café 🙂 <|endoftext|>", "One word after another. " * 60 + "End"]
