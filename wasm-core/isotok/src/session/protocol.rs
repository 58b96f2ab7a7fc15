//! The numbers and names that hosts and the module agree on.
//!
//! `scripts/generate_protocol.py` copies each constant to the hosts, so its value must be a literal.

// Operations, each with the parts of its request and then of its reply.

/// None, and `len` is the size needed -> the buffer for requests.
pub const RESERVE: u32 = 0;
/// JSON, as in `Preparation` -> JSON: the `limits`, and which files to read.
pub const PREPARE: u32 = 1;
/// JSON with the files' `names` and the options, then each file -> JSON that describes the result.
pub const LOAD: u32 = 2;
/// Texts -> ids; where each text's ids end.
pub const ENCODE: u32 = 3;
/// Texts -> where each text's ids end.
pub const COUNT: u32 = 4;
/// A text -> JSON: its tokens.
pub const TOKENIZE: u32 = 5;
/// A text -> the normalized text.
pub const NORMALIZE: u32 = 6;
/// Ids; for text, the name of an error handler; for a stream, what its last step held back ->
/// bytes; what this step holds back.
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
/// Ids -> the bytes that each token stands for in the middle of a text; where each token's end.
pub const TOKEN_BYTES: u32 = 15;
/// A JSON list of tokens to add -> the same, as the option `new_tokens` of `LOAD` must have them.
pub const CHECK_NEW_TOKENS: u32 = 16;
/// JSON options, then a text -> a start and an end for each chunk.
pub const CHUNKS: u32 = 17;
/// Rows of ids, then the name of an error handler -> their texts; where each ends.
pub const DECODE_BATCH: u32 = 18;
/// The parts of `LOAD` -> items; where each ends. The first is JSON, a list of the files' names, and
/// then comes each file to write.
pub const SAVE: u32 = 19;

// Operations on chats. `chat.wasm` renders one, and the tokenizer's module encodes the result.

/// JSON, as in `Chat`; a template or its name, if one is given -> the text; the end and the author
/// of each stretch of it; with `MASK`, the spans that the assistant wrote; the texts that the
/// template holds.
pub const RENDER_CHAT: u32 = 32;
/// The four parts of that reply -> ids; with `MASK`, a byte for each, which is 1 if the assistant
/// wrote it.
pub const ENCODE_CHAT: u32 = 33;
/// -> the steps that the last `RENDER_CHAT` was charged for running its template, in 64 bits. Tests
/// compare them with the fuel that it burnt.
pub const CHAT_WORK: u32 = 34;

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
/// A stream's ids, or a text to train on, go on after these.
pub const MORE: u32 = 32;
/// Leave ids that have no token out of decoded text.
pub const SKIP_UNKNOWN: u32 = 64;
/// Read some markers: those in one more part at the request's end, which is a JSON list.
pub const PARSE_LISTED: u32 = 128;
/// Only tell whether a stream's step gives text: return just the end of what it holds back.
pub const PROBE: u32 = 256;
/// Once a stream holds back more bytes than this, its host probes, and lets the ids wait.
pub const LONG_HELD: u32 = 1024;
/// Also find what the assistant wrote in a chat.
pub const MASK: u32 = 4096;
/// For each token of a chat, give its author in place of the mask.
pub const AUTHORS: u32 = 8192;

// Statuses. Zero is success, and after an error the reply's first part is its message.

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
/// Hosts send a batch in slices, which stay in the processor's cache and keep the memory small. A
/// slice ends with the text that brings it to so many characters.
pub const SLICE_CHARACTERS: u32 = 262_144;
/// The most texts or pairs in a slice.
pub const SLICE_ROWS: u32 = 8192;
/// WebAssembly memory never shrinks, so hosts let go of an instance that has grown by more bytes.
pub const MOST_GROWTH: u32 = 201_326_592;

// Names.

/// As in tiktoken, `parse_special` takes this word for true. Any other string is one marker.
pub const ALL_MARKERS: &str = "all";
/// What is appended to the name of a file that is moved aside.
pub const ASIDE_SUFFIX: &str = ".old";
/// The hidden folder, inside the one that is saved to, that holds each save's scratch folder.
pub const SAVES_FOLDER: &str = ".isotok-saving";
/// A regular expression for a scratch folder's name: a hash of the machine's name, the id of the
/// process, and a random part.
pub const SCRATCH_NAME: &str = "^([0-9a-f]{8})-([1-9][0-9]{0,8})-[0-9a-f]{16}$";
/// A save that has held a folder for so many seconds counts as abandoned, even if its process cannot
/// be shown to have ended.
pub const LONGEST_SAVE_SECONDS: u32 = 20;
/// `load` reads a folder again if its files changed meanwhile, up to so many times in all.
pub const MOST_FOLDER_READS: u32 = 100;
/// The files that name a tokenizer's class, and so tell which other files the hub's cache must hold.
pub const CLASS_FILES: &[&str] = &["tokenizer_config.json", "config.json"];
/// The hub's answers that are worth another try.
pub const HUB_RETRY_STATUSES: &[u32] = &[408, 429, 500, 502, 503, 504];
/// The seconds before each further try, unless the hub asks for another time.
pub const HUB_RETRY_SECONDS: &[u32] = &[1, 2, 4, 8, 8];
/// A request fails at once if the hub asks for a longer wait. Its rate limits last five minutes.
pub const HUB_LONGEST_WAIT_SECONDS: u32 = 600;
/// A regular expression for a `RateLimit` header that allows no more requests. It captures the
/// seconds until there are more.
pub const HUB_RATE_LIMIT: &str = "; *r *= *0 *; *t *= *([0-9]+)";
/// A regular expression for a commit on the hub.
pub const HUB_COMMIT: &str = "^([0-9a-f]{40}|[0-9a-f]{64})$";
/// A regular expression for a model's name on the hub, where the organisation is optional.
pub const HUB_NAME: &str = "^([A-Za-z0-9_][A-Za-z0-9_.-]*/)?[A-Za-z0-9_][A-Za-z0-9_.-]*$";

// Options.

/// The options of `load` that hosts pass on as they are.
pub const LOAD_OPTIONS: &[&str] = &[
    "pattern",
    "clean",
    "num_merges",
    "special_tokens",
    "family",
    "src_lang",
    "tgt_lang",
    "side",
    "legacy",
    "extra_ids",
    "do_lower_case",
    "remove_space",
    "keep_accents",
    "split_by_punct",
    "prefer",
    "strip_accents",
    "tokenize_chinese_chars",
    "add_prefix_space",
    "add_bos_token",
    "add_eos_token",
    "language",
    "task",
    "predict_timestamps",
];

/// The type that an option's value must have.
#[derive(Clone, Copy)]
pub enum Kind {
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
pub const ROW_OPTIONS: &[(&str, Kind)] = &[
    ("max_length", Kind::Integer),
    ("padding", Kind::Switch),
    ("truncation", Kind::Switch),
    ("padding_side", Kind::Name),
    ("truncation_side", Kind::Name),
    ("pad_id", Kind::Integer),
    ("windows", Kind::Flag),
    ("overlap", Kind::Integer),
    ("dtype", Kind::Name),
    ("pad_to_multiple_of", Kind::Integer),
    ("add_special", Kind::Flag),
    ("offsets", Kind::Flag),
    ("pre_split", Kind::Flag),
];

/// The options of `chunks`.
pub const CHUNK_OPTIONS: &[(&str, Kind)] =
    &[("max_length", Kind::Integer), ("overlap", Kind::Integer)];

/// What people set on a tokenizer of transformers, and the cure. Hosts refuse to set these, and
/// each option of `load` and of a call.
pub const SETTINGS_ELSEWHERE: &[(&str, &str)] = &[
    ("pad_token", "give pad_id to each call"),
    ("pad_token_id", "give pad_id to each call"),
    ("model_max_length", "give max_length to each call"),
    ("split_special_tokens", "give parse_special to each call"),
    ("chat_template", "give template to each call"),
    ("additional_special_tokens", "use with_special_tokens"),
    ("bos_token", "name it in tokenizer_config.json"),
    ("eos_token", "name it in tokenizer_config.json"),
    ("unk_token", "name it in tokenizer_config.json"),
    ("mask_token", "name it in tokenizer_config.json"),
    ("bos_token_id", "name the token in tokenizer_config.json"),
    ("eos_token_id", "name the token in tokenizer_config.json"),
    ("clean_up_tokenization_spaces", "set it in tokenizer_config.json"),
];

/// The options of `train` that hosts pass on as they are.
pub const TRAIN_OPTIONS: &[(&str, Kind)] =
    &[("vocab_size", Kind::Integer), ("pattern", Kind::Name), ("min_frequency", Kind::Integer)];

/// Where OpenAI publishes the files of tiktoken's encodings.
pub const ENCODINGS_URL: &str = "https://openaipublic.blob.core.windows.net/encodings/";
/// Each encoding's name, its file, and the file's SHA-256.
pub const ENCODING_FILES: &[(&str, &str, &str)] = &[
    (
        "r50k_base",
        "r50k_base.tiktoken",
        "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
    ),
    (
        "p50k_base",
        "p50k_base.tiktoken",
        "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
    ),
    (
        "p50k_edit",
        "p50k_base.tiktoken",
        "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
    ),
    (
        "cl100k_base",
        "cl100k_base.tiktoken",
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
    ),
    (
        "o200k_base",
        "o200k_base.tiktoken",
        "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
    ),
    (
        "o200k_harmony",
        "o200k_base.tiktoken",
        "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
    ),
];
