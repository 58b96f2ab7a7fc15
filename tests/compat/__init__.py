"""The stand-ins for other libraries' tokenizers."""
