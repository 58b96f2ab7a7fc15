"""The errors that isotok raises. Their wording comes from the module."""


class IsotokError(Exception):
    """The base of isotok's errors."""

    code: str = ""
    """What would cure it, such as "give_pattern", or an empty string."""


class VocabularyError(IsotokError):
    """A vocabulary file is broken, or needs something that is not implemented."""


class LimitError(IsotokError):
    """A file or a text is past a limit."""


class InputError(IsotokError, ValueError):
    """An id or an option has a value that makes no sense."""


class SandboxError(IsotokError):
    """The module trapped. The tokenizer goes on with a new instance."""


def with_code(error: Exception, code: str) -> Exception:
    if isinstance(error, IsotokError):
        error.code = code
    return error
