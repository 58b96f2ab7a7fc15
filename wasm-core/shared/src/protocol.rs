//! The numbers and names that hosts and the module agree on.
//!
//! `scripts/generate_protocol.py` copies each constant to the hosts, so its value must be a literal.

// Operations, each with the parts of its request and then of its reply.

/// None, and `len` is the size needed -> the buffer for requests.
pub const RESERVE: u32 = 0;
/// JSON, as in `Preparation` -> JSON: the `limits`, and which files to read.
pub const PREPARE: u32 = 1;
/// JSON with the files' `names` and the options, then each file -> JSON that describes the result.
/// With the option `is_new`, that has the `guesses` of `load/guess.rs`, which the host adds to them.
pub const LOAD: u32 = 2;
/// Texts -> ids; where each text's ids end.
pub const ENCODE: u32 = 3;
/// Texts -> where each text's ids end.
pub const COUNT: u32 = 4;
/// A text -> JSON: its tokens.
pub const TOKENIZE: u32 = 5;
/// A text -> the normalized text.
pub const NORMALIZE: u32 = 6;
/// Ids; for text, the name of an error handler -> bytes.
pub const DECODE: u32 = 7;
/// A token -> JSON: its id or null.
pub const TOKEN_TO_ID: u32 = 8;
/// An id -> JSON: its token or null.
pub const ID_TO_TOKEN: u32 = 9;
/// None -> JSON: pairs of token and id.
pub const VOCAB: u32 = 10;
/// Nothing -> JSON with the added tokens and some facts about the stages.
pub const DETAILS: u32 = 24;
/// A text -> ids; a start and an end for each.
pub const OFFSETS: u32 = 11;
/// JSON options, then texts, or each pair's two in turn -> JSON that describes the columns; where
/// each row ends, in tokens and before padding; then each column. With `pre_split`, the options are
/// followed by the number of words in each text, and then by the words.
pub const ROWS: u32 = 12;
/// Tokens -> their text.
pub const JOIN: u32 = 13;
/// Bytes from inside a huge text -> nothing, or where one part may end and the next start with no
/// id changed.
pub const SAFE_BOUNDARY: u32 = 14;
/// Ids -> the bytes that each token stands for in the middle of a text; where each token's end. A gap
/// in the ids has none.
pub const TOKEN_BYTES: u32 = 15;
/// A JSON list of tokens, which this instance's tokenizer gains -> JSON as for `LOAD`; the list as
/// the option `new_tokens` of `LOAD` must have it. After an error the instance may have no tokenizer.
pub const ADD_TOKENS: u32 = 16;
/// JSON options, then a text -> a start and an end for each chunk.
pub const CHUNKS: u32 = 17;
/// Rows of ids, then the name of an error handler -> their texts; where each ends.
pub const DECODE_BATCH: u32 = 18;
/// The parts of this instance's `LOAD`, and then the same parts for those of its files and of
/// `CLASS_FILES` that the target folder has -> items; where each ends. The first is JSON, a list of
/// the files' names, and then comes each file to write.
pub const SAVE: u32 = 19;
/// JSON with a file's name and its size, then its first bytes -> JSON, as in `Wanted`.
pub const MEASURE: u32 = 20;
/// The prompt's last ids; the name of an error handler; each stop string -> nothing if more of the
/// prompt may matter; the stream's state.
pub const START_STREAM: u32 = 21;
/// Ids; a stream's state -> text; the next state, which is empty once the stream has stopped.
pub const STREAM: u32 = 22;
/// Nothing -> the ids that end a reply.
pub const STOP_IDS: u32 = 23;
/// JSON options, then a text, or with `MORE` its part at the end that is kept -> two numbers: the
/// length that fits; or, unless the second is 0, the length of the part to ask with again.
pub const TRUNCATE: u32 = 25;
/// A chat template, then the names of a source's files -> for each a byte, 1 if it stays.
pub const KEPT_WITH_TEMPLATE: u32 = 26;
/// The parts of this instance's `LOAD` -> a packed file.
pub const PACK: u32 = 27;

// Operations on chats. `chat.wasm` renders one, and the tokenizer's module encodes the result.

/// JSON, as in `ChatRequest`; a template or its name, if one is given -> the text; the end and the author
/// of each stretch of it; with `MASK`, the spans that the assistant wrote; the texts that the
/// template holds.
pub const RENDER_CHAT: u32 = 32;
/// The first four parts of that reply; JSON with `max_length` and `truncation`, or nothing -> ids;
/// with `MASK`, a byte for each, which is 1 if the assistant wrote it.
pub const ENCODE_CHAT: u32 = 33;
/// -> the steps that the last `RENDER_CHAT` was charged for running its template, in 64 bits. Tests
/// compare them with the fuel that it burnt.
pub const CHAT_WORK: u32 = 34;
/// JSON, as in `ChatRequest` -> the index of each turn's first message. Those before the first turn
/// are the system's.
pub const CHAT_TURNS: u32 = 35;
/// JSON as in `ChatRequest`, with `train_on`, and perhaps `template` and the first `turns` to keep;
/// the JSON of each chat as a data set has it -> a record for each good chat; a JSON list with, for
/// each chat, an error's message, or its turns and the count of messages that were not printed.
///
/// A record is five byte strings, each after its length: the parts of `RENDER_CHAT`'s reply, and a
/// byte that is 1 if the spans are those that are not trained on.
pub const RENDER_CHATS: u32 = 36;
/// JSON options; those records -> the ids, with `TRAINED` set in those that are trained on; a JSON
/// list with, for each record, the count of its ids, or else whether it is too long and why it is bad.
pub const ENCODE_CHATS: u32 = 37;
/// Each chat's count of ids; the same options -> for each chat, its row and its first column;
/// JSON with the rows' `width`, the `pad_id`, and whether a chat's first id `may_be_label`.
pub const PLACE_CHATS: u32 = 38;

/// The bit that marks an id that is trained on.
pub const TRAINED: u32 = 2_147_483_648;
/// The fields of a data set's row that make a chat, in any case. The first three hold its messages.
pub const CHAT_COLUMNS: &[&str] = &[
    "messages",
    "conversations",
    "conversation",
    "tools",
    "documents",
    "system",
    "chat_template_kwargs",
];

// The authors of a rendered chat's text.

/// The template's own text, in which markers count.
pub const BY_TEMPLATE: u32 = 0;
/// The content of an assistant's message.
pub const BY_ASSISTANT: u32 = 1;
/// Everything else that the caller gave.
pub const BY_OTHERS: u32 = 2;

/// How the names of the files start that hosts load into `chat.wasm`.
pub const CHAT_FILES: &[&str] = &[
    "chat_template.",
    "additional_chat_templates/",
    "tokenizer_config.json",
    "special_tokens_map.json",
];
/// The file of a model's default chat template.
pub const TEMPLATE_FILE: &str = "chat_template.jinja";
/// The file that names the ids at which a model's reply ends.
pub const GENERATION_CONFIG: &str = "generation_config.json";
/// The one folder inside a model's that hosts list too.
pub const TEMPLATE_FOLDER: &str = "additional_chat_templates";

// The operations of an instance that trains.

/// JSON options, then the markers -> JSON: the text of each file of a tokenizer with no merges.
pub const START_TRAINING: u32 = 48;
/// Texts -> nothing. With `MORE`, a part of one text, which the next request without it ends.
pub const COUNT_PIECES: u32 = 49;
/// None -> some of the counts, which it forgets. Nothing once all are gone.
pub const EXPORT_COUNTS: u32 = 50;
/// What `EXPORT_COUNTS` gave -> nothing.
pub const IMPORT_COUNTS: u32 = 51;
/// None -> JSON: the distinct `pieces`, the vocabulary's `size` so far, and after the last step
/// `files` and `warnings`.
pub const MERGE: u32 = 52;

// Flags.

/// Put the model's markers around the ids.
pub const ADD_SPECIAL: u32 = 1;
/// Read markers that are written in the text.
pub const PARSE_SPECIAL: u32 = 2;
/// Leave markers out of decoded text.
pub const SKIP_SPECIAL: u32 = 4;
/// Offsets count UTF-16 units, not code points.
pub const UTF16: u32 = 8;
/// The texts are pairs.
pub const PAIRS: u32 = 16;
/// A stream's ids, or a text, go on after these.
pub const MORE: u32 = 32;
/// Leave ids that have no token out of decoded text.
pub const SKIP_UNKNOWN: u32 = 64;
/// Read some markers: those in one more part at the request's end, which is a JSON list.
pub const PARSE_LISTED: u32 = 128;
/// Only tell whether a stream's step may give text: its state keeps just the end of what it holds back.
pub const PROBE: u32 = 256;
/// Once a stream's state has more bytes than this, its host probes, and lets the ids wait.
pub const LONG_STATE: u32 = 1024;
/// A stream has a prompt, even if that has no ids.
pub const PROMPTED: u32 = 512;
/// In place of a chat's ids, give their count and the `max_length` that holds.
pub const FIT: u32 = 2048;
/// Also find what the assistant wrote in a chat.
pub const MASK: u32 = 4096;
/// For each token of a chat, give its author in place of the mask.
pub const AUTHORS: u32 = 8192;

// Statuses. Zero is success, and after an error the reply's parts are its message and code.

/// Hosts raise `VocabularyError`.
pub const VOCABULARY_ERROR: u32 = 1;
/// Hosts raise `LimitError`.
pub const LIMIT_ERROR: u32 = 2;
/// Hosts raise `InputError`.
pub const INPUT_ERROR: u32 = 3;
/// Hosts raise their language's `TypeError`.
pub const TYPE_ERROR: u32 = 4;
/// The call never finished, so there is no message.
pub const TRAPPED: u32 = 5;

// Sizes.

/// The most parts in a reply.
pub const MOST_PARTS: usize = 16;
/// `RESERVE` never gives fewer bytes.
pub const SMALLEST_BUFFER: u32 = 65_536;

// Names.

/// As in tiktoken, `parse_special` takes this word for true. Any other string is one marker.
pub const ALL_MARKERS: &str = "all";

// Options.

/// The options of `load` that only isotok has. Hosts pass these and the next ones on as they are.
pub const OWN_LOAD_OPTIONS: &[&str] =
    &["pattern", "clean", "num_merges", "special_tokens", "family", "prefer", "side"];
/// The options of `load` that transformers has too, and reads from `tokenizer_config.json`.
pub const CLASS_OPTIONS: &[&str] = &[
    "src_lang",
    "tgt_lang",
    "legacy",
    "extra_ids",
    "do_lower_case",
    "remove_space",
    "keep_accents",
    "split_by_punct",
    "strip_accents",
    "tokenize_chinese_chars",
    "add_prefix_space",
    "add_bos_token",
    "add_eos_token",
    "language",
    "task",
    "predict_timestamps",
    "fix_mistral_regex",
];

/// The type that an option's value must have.
#[derive(Clone, Copy)]
pub enum OptionType {
    /// Of any size or sign.
    Integer,
    /// True or false.
    Flag,
    /// A string.
    Name,
    /// A flag or a name.
    Switch,
}

/// The options of calling a tokenizer that hosts pass on as they are.
pub const ROW_OPTIONS: &[(&str, OptionType)] = &[
    ("max_length", OptionType::Integer),
    ("padding", OptionType::Switch),
    ("truncation", OptionType::Switch),
    ("padding_side", OptionType::Name),
    ("truncation_side", OptionType::Name),
    ("pad_id", OptionType::Integer),
    ("windows", OptionType::Flag),
    ("overlap", OptionType::Integer),
    ("dtype", OptionType::Name),
    ("pad_to_multiple_of", OptionType::Integer),
    ("add_special", OptionType::Flag),
    ("offsets", OptionType::Flag),
    ("pre_split", OptionType::Flag),
];

/// The options of `chunks`.
pub const CHUNK_OPTIONS: &[(&str, OptionType)] =
    &[("max_length", OptionType::Integer), ("overlap", OptionType::Integer)];

/// The options of `truncate`.
pub const TRUNCATE_OPTIONS: &[(&str, OptionType)] =
    &[("max_length", OptionType::Integer), ("side", OptionType::Name)];

/// The options of `train` that hosts pass on as they are.
pub const TRAIN_OPTIONS: &[(&str, OptionType)] = &[
    ("vocab_size", OptionType::Integer),
    ("pattern", OptionType::Name),
    ("min_frequency", OptionType::Integer),
];
