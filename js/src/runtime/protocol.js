// Written by scripts/generate_protocol.py, mostly from wasm-core/shared/src.

export const RESERVE = 0;
export const PREPARE = 1;
export const LOAD = 2;
export const ENCODE = 3;
export const COUNT = 4;
export const TOKENIZE = 5;
export const NORMALIZE = 6;
export const DECODE = 7;
export const TOKEN_TO_ID = 8;
export const ID_TO_TOKEN = 9;
export const VOCAB = 10;
export const DETAILS = 24;
export const OFFSETS = 11;
export const ROWS = 12;
export const JOIN = 13;
export const SAFE_BOUNDARY = 14;
export const TOKEN_BYTES = 15;
export const ADD_TOKENS = 16;
export const CHUNKS = 17;
export const DECODE_BATCH = 18;
export const SAVE = 19;
export const MEASURE = 20;
export const START_STREAM = 21;
export const STREAM = 22;
export const STOP_IDS = 23;
export const TRUNCATE = 25;
export const KEPT_WITH_TEMPLATE = 26;
export const PACK = 27;
export const RENDER_CHAT = 32;
export const ENCODE_CHAT = 33;
export const CHAT_WORK = 34;
export const CHAT_TURNS = 35;
export const RENDER_CHATS = 36;
export const ENCODE_CHATS = 37;
export const PLACE_CHATS = 38;
export const TRAINED = 2147483648;
export const CHAT_COLUMNS = [
    "messages",
    "conversations",
    "conversation",
    "tools",
    "documents",
    "system",
    "chat_template_kwargs",
];
export const BY_TEMPLATE = 0;
export const BY_ASSISTANT = 1;
export const BY_OTHERS = 2;
export const CHAT_FILES = [
    "chat_template.",
    "additional_chat_templates/",
    "tokenizer_config.json",
    "special_tokens_map.json",
];
export const TEMPLATE_FILE = "chat_template.jinja";
export const GENERATION_CONFIG = "generation_config.json";
export const TEMPLATE_FOLDER = "additional_chat_templates";
export const START_TRAINING = 48;
export const COUNT_PIECES = 49;
export const EXPORT_COUNTS = 50;
export const IMPORT_COUNTS = 51;
export const MERGE = 52;
export const ADD_SPECIAL = 1;
export const PARSE_SPECIAL = 2;
export const SKIP_SPECIAL = 4;
export const UTF16 = 8;
export const PAIRS = 16;
export const MORE = 32;
export const SKIP_UNKNOWN = 64;
export const PARSE_LISTED = 128;
export const PROBE = 256;
export const LONG_STATE = 1024;
export const PROMPTED = 512;
export const FIT = 2048;
export const MASK = 4096;
export const AUTHORS = 8192;
export const VOCABULARY_ERROR = 1;
export const LIMIT_ERROR = 2;
export const INPUT_ERROR = 3;
export const TYPE_ERROR = 4;
export const TRAPPED = 5;
export const MOST_PARTS = 16;
export const SMALLEST_BUFFER = 65536;
export const ALL_MARKERS = "all";
export const CLASS_OPTIONS = [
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
export const ROW_OPTIONS = [
    "max_length",
    "padding",
    "truncation",
    "padding_side",
    "truncation_side",
    "pad_id",
    "windows",
    "overlap",
    "dtype",
    "pad_to_multiple_of",
    "add_special",
    "offsets",
    "pre_split",
];
export const CHUNK_OPTIONS = [
    "max_length",
    "overlap",
];
export const TRUNCATE_OPTIONS = [
    "max_length",
    "side",
];
export const TRAIN_OPTIONS = [
    "vocab_size",
    "pattern",
    "min_frequency",
];
export const PROMPT_TAIL = 64;
export const TRUNCATE_PART = 8192;
export const SLICE_CHARACTERS = 262144;
export const SLICE_ROWS = 8192;
export const MOST_GROWTH = 201326592;
export const ASIDE_SUFFIX = ".old";
export const SAVES_FOLDER = ".isotok-saving";
export const SCRATCH_NAME = "^([0-9a-f]{8})-([1-9][0-9]{0,8})-[0-9a-f]{16}$";
export const LONGEST_SAVE_SECONDS = 20;
export const MOST_FOLDER_READS = 100;
export const CLASS_FILES = [
    "tokenizer_config.json",
    "config.json",
];
export const VOCABS_BESIDE = [
    ["merges.txt", "vocab.json"],
    ["merges.txt", "encoder.json"],
    ["vocab.bpe", "encoder.json"],
    ["vocab.bpe", "vocab.json"],
];
export const FIRST_READ = 65536;
export const HUB_STARTS_FOLDER = "isotok";
export const HUB_RETRY_STATUSES = [
    408,
    429,
    500,
    502,
    503,
    504,
];
export const HUB_RETRY_SECONDS = [
    1,
    2,
    4,
    8,
    8,
];
export const HUB_LONGEST_WAIT_SECONDS = 600;
export const HUB_RATE_LIMIT = "; *r *= *0 *; *t *= *([0-9]+)";
export const HUB_COMMIT = "^([0-9a-f]{40}|[0-9a-f]{64})$";
export const HUB_NAME = "^([A-Za-z0-9_][A-Za-z0-9_.-]*/)?[A-Za-z0-9_][A-Za-z0-9_.-]*$";
export const SETTINGS_ELSEWHERE = [
    ["pad_token", "give pad_id to each call"],
    ["pad_token_id", "give pad_id to each call"],
    ["model_max_length", "give max_length to each call"],
    ["split_special_tokens", "give parse_special to each call"],
    ["chat_template", "give template to each call"],
    ["additional_special_tokens", "use with_special_tokens"],
    ["bos_token", "name it in tokenizer_config.json"],
    ["eos_token", "name it in tokenizer_config.json"],
    ["unk_token", "name it in tokenizer_config.json"],
    ["mask_token", "name it in tokenizer_config.json"],
    ["bos_token_id", "name the token in tokenizer_config.json"],
    ["eos_token_id", "name the token in tokenizer_config.json"],
    ["clean_up_tokenization_spaces", "set it in tokenizer_config.json"],
];
export const SHIPPED_VOCABULARIES = [
    ["gpt2", "gpt2.txt.gz"],
    ["clip", "clip.txt.gz"],
    ["r50k_base", "gpt2.txt.gz"],
    ["p50k_base", "gpt2.txt.gz"],
    ["p50k_edit", "gpt2.txt.gz"],
    ["cl100k_base", "cl100k.bin"],
    ["o200k_base", "o200k.bin"],
    ["o200k_harmony", "o200k.bin"],
];
export const ENCODINGS_OF_MODELS = [
    ["o200k_base", "o1 o3 o4-mini gpt-5 gpt-4.1 gpt-4o"],
    ["cl100k_base", "gpt-4 gpt-3.5-turbo gpt-3.5 gpt-35-turbo davinci-002 babbage-002"],
    ["cl100k_base", "text-embedding-ada-002 text-embedding-3-small text-embedding-3-large"],
    ["p50k_base", "text-davinci-003 text-davinci-002 code-davinci-002 code-davinci-001"],
    ["p50k_base", "code-cushman-002 code-cushman-001 davinci-codex cushman-codex"],
    ["p50k_edit", "text-davinci-edit-001 code-davinci-edit-001"],
    ["r50k_base", "davinci curie babbage ada text-davinci-001 text-curie-001 text-babbage-001"],
    ["r50k_base", "text-ada-001 text-similarity-davinci-001 text-similarity-curie-001"],
    ["r50k_base", "text-similarity-babbage-001 text-similarity-ada-001"],
    ["r50k_base", "text-search-davinci-doc-001 text-search-curie-doc-001"],
    ["r50k_base", "text-search-babbage-doc-001 text-search-ada-doc-001"],
    ["r50k_base", "code-search-babbage-code-001 code-search-ada-code-001"],
    ["gpt2", "gpt2 gpt-2"],
];
export const ENCODINGS_OF_PREFIXES = [
    ["o200k_base", "o1- o3- o4-mini- gpt-5 gpt-4.5- gpt-4.1- chatgpt-4o- gpt-4o- ft:gpt-4o"],
    ["o200k_harmony", "gpt-oss-"],
    ["cl100k_base", "gpt-4- gpt-3.5-turbo- gpt-35-turbo- ft:gpt-4 ft:gpt-3.5-turbo"],
    ["cl100k_base", "ft:davinci-002 ft:babbage-002"],
];
export const LOAD_OPTIONS = [
    "pattern",
    "clean",
    "num_merges",
    "special_tokens",
    "family",
    "prefer",
    "side",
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
export const DEFAULT_FILE_SIZE = 134217728;
export const DEFAULT_ENTRIES = 1000000;
export const DEFAULT_TOKEN_LENGTH = 4096;
export const DEFAULT_TEXT_SIZE = 268435456;
export const DEFAULT_MEMORY = 2147483648;
export const DEFAULT_WORK = 256;
export const EMBEDDER_FILES = [
    "sentence_bert_config.json",
    "sentence_roberta_config.json",
    "sentence_distilbert_config.json",
    "sentence_camembert_config.json",
    "sentence_albert_config.json",
    "sentence_xlm-roberta_config.json",
    "sentence_xlnet_config.json",
];
