"""The errors that isotok raises. Their wording comes from the module."""


class IsotokError(Exception):
    """The base of isotok's errors."""


class VocabularyError(IsotokError):
    """A vocabulary file is broken, or needs something that is not implemented."""


class LimitError(IsotokError):
    """A file or a text is past a limit."""


class InputError(IsotokError, ValueError):
    """An id or an option has a value that makes no sense."""


class SandboxError(IsotokError):
    """The module trapped. The tokenizer goes on with a new instance."""
