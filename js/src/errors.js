// The errors that isotok throws. Their wording comes from the module.
// Names are spelled out, because minifiers rename classes.

/** The base of isotok's errors. */
export class IsotokError extends Error {
  name = "IsotokError";
  /** What would cure it, such as "give_pattern", or an empty string. */
  code = "";
}

/** A vocabulary file is broken, or needs something that is not implemented. */
export class VocabularyError extends IsotokError {
  name = "VocabularyError";
}

/** A file or a text is past a limit. */
export class LimitError extends IsotokError {
  name = "LimitError";
}

/** An id or an option has a value that makes no sense. */
export class InputError extends IsotokError {
  name = "InputError";
}

/** The module trapped. The tokenizer goes on with a new instance. */
export class SandboxError extends IsotokError {
  name = "SandboxError";
}
