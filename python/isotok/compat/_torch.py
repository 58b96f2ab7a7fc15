"""PyTorch, for the replacements that return tensors."""

try:
    import torch
except ImportError as error:
    raise ImportError(
        "this part of isotok.compat needs PyTorch, the extra [torch]", name="torch"
    ) from error

__all__ = ["torch"]
