//! What both hosts must do alike, and no module reads. `scripts/generate_protocol.py` copies it.

/// Hosts first send so many of a prompt's last ids, and eight times as many while that is too few.
pub const PROMPT_TAIL: u32 = 64;
/// Hosts first send so many characters of a text to truncate.
pub const TRUNCATE_PART: u32 = 8192;

/// Hosts send a batch in slices, which stay in the processor's cache and keep the memory small. A
/// slice ends with the text that brings it to so many characters.
pub const SLICE_CHARACTERS: u32 = 262_144;
/// The most texts or pairs in a slice.
pub const SLICE_ROWS: u32 = 8192;
/// WebAssembly memory never shrinks, so hosts let go of an instance that has grown by more bytes.
pub const MOST_GROWTH: u32 = 201_326_592;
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
/// How the name of a merges file ends, and how that of its vocabulary may end in its place. A host
/// that gets the path of the merges offers the first such file that lies beside them.
pub const VOCABS_BESIDE: &[(&str, &str)] = &[
    ("merges.txt", "vocab.json"),
    ("merges.txt", "encoder.json"),
    ("vocab.bpe", "encoder.json"),
    ("vocab.bpe", "vocab.json"),
];
/// How many bytes a host reads of a file that may be GGUF, before it asks how many more.
pub const FIRST_READ: u32 = 65_536;
/// The folder, in a model's part of the hub's cache, with what was read of its GGUF files. In
/// `snapshots`, other programs would take those for the whole files.
pub const HUB_STARTS_FOLDER: &str = "isotok";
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

/// The names that `load` knows, each with its file in `python/isotok/vocabularies`. A host offers the
/// file under that name, and `formats/encodings.rs` knows what the name adds to a shared file.
pub const SHIPPED_VOCABULARIES: &[(&str, &str)] = &[
    ("gpt2", "gpt2.txt.gz"),
    ("clip", "clip.txt.gz"),
    ("r50k_base", "gpt2.txt.gz"),
    ("p50k_base", "gpt2.txt.gz"),
    ("p50k_edit", "gpt2.txt.gz"),
    ("cl100k_base", "cl100k.bin"),
    ("o200k_base", "o200k.bin"),
    ("o200k_harmony", "o200k.bin"),
];
/// Each encoding with the names of OpenAI's models that use it, as tiktoken 0.14.0 lists them.
#[rustfmt::skip]
pub const ENCODINGS_OF_MODELS: &[(&str, &str)] = &[
    ("o200k_base", "o1 o3 o4-mini gpt-5 gpt-4.1 gpt-4o"),
    ("cl100k_base", "gpt-4 gpt-3.5-turbo gpt-3.5 gpt-35-turbo davinci-002 babbage-002"),
    ("cl100k_base", "text-embedding-ada-002 text-embedding-3-small text-embedding-3-large"),
    ("p50k_base", "text-davinci-003 text-davinci-002 code-davinci-002 code-davinci-001"),
    ("p50k_base", "code-cushman-002 code-cushman-001 davinci-codex cushman-codex"),
    ("p50k_edit", "text-davinci-edit-001 code-davinci-edit-001"),
    ("r50k_base", "davinci curie babbage ada text-davinci-001 text-curie-001 text-babbage-001"),
    ("r50k_base", "text-ada-001 text-similarity-davinci-001 text-similarity-curie-001"),
    ("r50k_base", "text-similarity-babbage-001 text-similarity-ada-001"),
    ("r50k_base", "text-search-davinci-doc-001 text-search-curie-doc-001"),
    ("r50k_base", "text-search-babbage-doc-001 text-search-ada-doc-001"),
    ("r50k_base", "code-search-babbage-code-001 code-search-ada-code-001"),
    ("gpt2", "gpt2 gpt-2"),
];
/// The same for how a model's name starts. The first that matches holds, so "ft:gpt-4o" comes before
/// "ft:gpt-4".
pub const ENCODINGS_OF_PREFIXES: &[(&str, &str)] = &[
    ("o200k_base", "o1- o3- o4-mini- gpt-5 gpt-4.5- gpt-4.1- chatgpt-4o- gpt-4o- ft:gpt-4o"),
    ("o200k_harmony", "gpt-oss-"),
    ("cl100k_base", "gpt-4- gpt-3.5-turbo- gpt-35-turbo- ft:gpt-4 ft:gpt-3.5-turbo"),
    ("cl100k_base", "ft:davinci-002 ft:babbage-002"),
];
