"""Drop-in replacements for the tokenizers of torchtext, OpenAI's CLIP and open_clip."""

from importlib.util import find_spec as _find_spec

if not _find_spec("torch"):
    raise ImportError("isotok.compat needs PyTorch, the extra [torch]", name="torch")
