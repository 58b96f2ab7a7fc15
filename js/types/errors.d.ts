/** The base of isotok's errors. */
export declare class IsotokError extends Error {
  name: string;
  /** What would cure it, such as "give_pattern", or an empty string. */
  code: string;
}
/** A vocabulary file is broken, or needs something that is not implemented. */
export declare class VocabularyError extends IsotokError {
  name: string;
}
/** A file or a text is past a limit. */
export declare class LimitError extends IsotokError {
  name: string;
}
/** An id or an option has a value that makes no sense. */
export declare class InputError extends IsotokError {
  name: string;
}
/** The module trapped. The tokenizer goes on with a new instance. */
export declare class SandboxError extends IsotokError {
  name: string;
}
