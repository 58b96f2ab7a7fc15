//! The wording of errors that only a host can detect, such as an argument of the wrong type.
//!
//! `scripts/generate_protocol.py` makes each a function of its `{fields}` in every host.

#![allow(missing_docs, reason = "a message explains itself")]

pub const NOT_A_STRING: &str = "{name} must be a string";
pub const NOT_STRINGS: &str = "{name} must be a sequence of strings";
pub const NOT_AN_INTEGER: &str = "{name} must be an integer";
pub const NOT_A_PATH: &str = "{name} must be a path";
pub const NOT_IDS: &str = "ids must be a flat sequence of integers";
pub const NOT_JSON: &str =
    "a chat can hold only what JSON can, not a value of type {kind}; give tools as JSON schemas";
pub const ENDLESS_CHAT: &str = "the chat holds itself, or is nested too deeply";
pub const NO_TURN_FITS: &str = "the system message and the last turn alone take {count} ids, which is more than the max_length of {most}";
pub const BAD_CHAT: &str = "chat {index}: {cause}";
pub const FIRST_TURN_TOO_LONG: &str = "its first turn alone has more ids than max_length";
pub const NOT_CHATS: &str = "chats must be a sequence of chats, or a table with one in each row";
pub const UNPRINTED: &str = "the chat template left out the text of {count} of the messages, first in {place}; the model is not trained with that text";
pub const NOT_ROWS_OF_IDS: &str = "rows must be a sequence of sequences of integers";
pub const NOT_A_ROW_OF_IDS: &str = "row {row} must be a flat sequence of integers";
pub const NOT_A_COLUMN: &str = "{name} must be a sequence of strings, not a table; give one column";
pub const READ_ONLY: &str = "a tokenizer never changes, so {name} cannot be set; {cure}";
pub const GIVE_TO_CALL: &str = "give it to each call";
pub const GIVE_TO_LOAD: &str = "give it to load";
pub const NOT_FROM_LOAD: &str = "tokenizers are made by isotok.load";
pub const UNEQUAL_PAIRS: &str = "there are {texts} texts but {pairs} pairs";
pub const NO_SUCH_ROW: &str = "there is no row {row} in a batch of {rows}";
/// The core raises this too. Only a host sees that the slices of a batch differ in width.
pub const NO_PAD: &str =
    "this vocabulary has no token to pad with; give pad_id, or turn padding off";

pub const NO_SUCH_FILE: &str =
    "{path} is not a file or a folder, nor a shipped vocabulary such as \"gpt2\" or \"o200k_base\"";
pub const CONTENT_AS_PATH: &str = "a string is a path, and {start} is none; give a file's content as bytes, such as new TextEncoder().encode(text)";
pub const NOT_ON_HUB: &str = "{name} ships with isotok, so it has no revision or subfolder";
pub const SEEMS_ON_HUB: &str = "; for a model on the hub, use {call}";
pub const SEEMS_LOCAL: &str = "{repo} is a path, not a model on the hub; use load";
pub const NOT_CACHED: &str = "the hub's cache lacks {names} of {repo}, which may change the ids; load the model once while online";
pub const LOAD_AS_IT_IS: &str =
    ", or, if the model has no such files, give load the folder {folder}";
pub const BAD_REVISION: &str = "revision must be a branch, tag or commit";
pub const NO_FILES_ON_HUB: &str = "found no tokenizer's files in {place}; does it need another subfolder, or the name of a GGUF file as file?";
pub const BAD_FILE: &str = "file must be the path of a file inside the model's folder";
pub const BAD_SUBFOLDER: &str = "subfolder must be a path inside the model's folder";
pub const WRONG_DIGEST: &str =
    "{place} does not have the SHA-256 {sha256}; it is damaged, or another file";
pub const UNREADABLE: &str = "cannot read {path}: {reason}";
pub const UNFINISHED_SAVE: &str = "a save to {folder} did not finish; save there again, or get the {which} tokenizer by moving the files in {pending} into that folder";
pub const KEEPS_CHANGING: &str =
    "the files in {folder} keep changing; load it when nothing saves there";
pub const SAVE_TAKEN_OVER: &str =
    "this save to {folder} stalled, and another save has taken the folder over; save again";

pub const NO_ROOM: &str = "this process has no room for another instance of the module";
pub const REPLY_OUTSIDE: &str = "the module's reply lies outside its memory";
pub const TRAPPED: &str = "the module trapped; this is a bug in isotok";
