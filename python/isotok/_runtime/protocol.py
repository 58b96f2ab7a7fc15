"""Written by scripts/generate_protocol.py, mostly from wasm-core/shared/src."""

RESERVE = 0
PREPARE = 1
LOAD = 2
ENCODE = 3
COUNT = 4
TOKENIZE = 5
NORMALIZE = 6
DECODE = 7
TOKEN_TO_ID = 8
ID_TO_TOKEN = 9
VOCAB = 10
DETAILS = 24
OFFSETS = 11
ROWS = 12
JOIN = 13
SAFE_BOUNDARY = 14
TOKEN_BYTES = 15
ADD_TOKENS = 16
CHUNKS = 17
DECODE_BATCH = 18
SAVE = 19
MEASURE = 20
START_STREAM = 21
STREAM = 22
STOP_IDS = 23
TRUNCATE = 25
KEPT_WITH_TEMPLATE = 26
PACK = 27
RENDER_CHAT = 32
ENCODE_CHAT = 33
CHAT_WORK = 34
CHAT_TURNS = 35
RENDER_CHATS = 36
ENCODE_CHATS = 37
PLACE_CHATS = 38
TRAINED = 2147483648
CHAT_COLUMNS = [
    "messages",
    "conversations",
    "conversation",
    "tools",
    "documents",
    "system",
    "chat_template_kwargs",
]
BY_TEMPLATE = 0
BY_ASSISTANT = 1
BY_OTHERS = 2
CHAT_FILES = [
    "chat_template.",
    "additional_chat_templates/",
    "tokenizer_config.json",
    "special_tokens_map.json",
]
TEMPLATE_FILE = "chat_template.jinja"
GENERATION_CONFIG = "generation_config.json"
TEMPLATE_FOLDER = "additional_chat_templates"
START_TRAINING = 48
COUNT_PIECES = 49
EXPORT_COUNTS = 50
IMPORT_COUNTS = 51
MERGE = 52
ADD_SPECIAL = 1
PARSE_SPECIAL = 2
SKIP_SPECIAL = 4
UTF16 = 8
PAIRS = 16
MORE = 32
SKIP_UNKNOWN = 64
PARSE_LISTED = 128
PROBE = 256
LONG_STATE = 1024
PROMPTED = 512
FIT = 2048
MASK = 4096
AUTHORS = 8192
VOCABULARY_ERROR = 1
LIMIT_ERROR = 2
INPUT_ERROR = 3
TYPE_ERROR = 4
TRAPPED = 5
MOST_PARTS = 16
SMALLEST_BUFFER = 65536
ALL_MARKERS = "all"
CLASS_OPTIONS = [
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
]
ROW_OPTIONS = [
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
]
CHUNK_OPTIONS = [
    "max_length",
    "overlap",
]
TRUNCATE_OPTIONS = [
    "max_length",
    "side",
]
TRAIN_OPTIONS = [
    "vocab_size",
    "pattern",
    "min_frequency",
]
PROMPT_TAIL = 64
TRUNCATE_PART = 8192
SLICE_CHARACTERS = 262144
SLICE_ROWS = 8192
MOST_GROWTH = 201326592
ASIDE_SUFFIX = ".old"
SAVES_FOLDER = ".isotok-saving"
SCRATCH_NAME = "^([0-9a-f]{8})-([1-9][0-9]{0,8})-[0-9a-f]{16}$"
LONGEST_SAVE_SECONDS = 20
MOST_FOLDER_READS = 100
CLASS_FILES = [
    "tokenizer_config.json",
    "config.json",
]
VOCABS_BESIDE = [
    ["merges.txt", "vocab.json"],
    ["merges.txt", "encoder.json"],
    ["vocab.bpe", "encoder.json"],
    ["vocab.bpe", "vocab.json"],
]
FIRST_READ = 65536
HUB_STARTS_FOLDER = "isotok"
HUB_RETRY_STATUSES = [
    408,
    429,
    500,
    502,
    503,
    504,
]
HUB_RETRY_SECONDS = [
    1,
    2,
    4,
    8,
    8,
]
HUB_LONGEST_WAIT_SECONDS = 600
HUB_RATE_LIMIT = "; *r *= *0 *; *t *= *([0-9]+)"
HUB_COMMIT = "^([0-9a-f]{40}|[0-9a-f]{64})$"
HUB_NAME = "^([A-Za-z0-9_][A-Za-z0-9_.-]*/)?[A-Za-z0-9_][A-Za-z0-9_.-]*$"
SETTINGS_ELSEWHERE = [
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
]
SHIPPED_VOCABULARIES = [
    ["gpt2", "gpt2.txt.gz"],
    ["clip", "clip.txt.gz"],
    ["r50k_base", "gpt2.txt.gz"],
    ["p50k_base", "gpt2.txt.gz"],
    ["p50k_edit", "gpt2.txt.gz"],
    ["cl100k_base", "cl100k.bin"],
    ["o200k_base", "o200k.bin"],
    ["o200k_harmony", "o200k.bin"],
]
ENCODINGS_OF_MODELS = [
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
]
ENCODINGS_OF_PREFIXES = [
    ["o200k_base", "o1- o3- o4-mini- gpt-5 gpt-4.5- gpt-4.1- chatgpt-4o- gpt-4o- ft:gpt-4o"],
    ["o200k_harmony", "gpt-oss-"],
    ["cl100k_base", "gpt-4- gpt-3.5-turbo- gpt-35-turbo- ft:gpt-4 ft:gpt-3.5-turbo"],
    ["cl100k_base", "ft:davinci-002 ft:babbage-002"],
]
LOAD_OPTIONS = [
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
]
DEFAULT_FILE_SIZE = 134217728
DEFAULT_ENTRIES = 1000000
DEFAULT_TOKEN_LENGTH = 4096
DEFAULT_TEXT_SIZE = 268435456
DEFAULT_MEMORY = 2147483648
DEFAULT_WORK = 256
EMBEDDER_FILES = [
    "sentence_bert_config.json",
    "sentence_roberta_config.json",
    "sentence_distilbert_config.json",
    "sentence_camembert_config.json",
    "sentence_albert_config.json",
    "sentence_xlm-roberta_config.json",
    "sentence_xlnet_config.json",
]
