"""Drop-in replacements for other libraries' tokenizers. Each needs only what its original needs."""
