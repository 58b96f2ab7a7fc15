"""Where things are."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path.home() / ".cache/isotok"
# .ci/run installs transformers 5 and huggingface_hub 2 here, since .venv has the earlier versions.
TRANSFORMERS_5 = CACHE / "transformers-5"
LLAMA_CPP = CACHE / "llama.cpp"
MISTRAL_COMMON = CACHE / "mistral-common"
TOKENIZERS_1 = CACHE / "tokenizers-1"
