"""Written by scripts/generate_protocol.py. Edit the core's session/protocol.rs."""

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
OFFSETS = 11
ROWS = 12
JOIN = 13
SAFE_BOUNDARY = 14
TOKEN_BYTES = 15
CHECK_NEW_TOKENS = 16
RENDER_CHAT = 32
ENCODE_CHAT = 33
BY_TEMPLATE = 0
BY_ASSISTANT = 1
BY_OTHERS = 2
CHAT_FILES = [
    "chat_template.",
    "additional_chat_templates/",
    "tokenizer_config.json",
    "special_tokens_map.json",
]
TEMPLATE_FOLDER = "additional_chat_templates"
ADD_SPECIAL = 1
PARSE_SPECIAL = 2
SKIP_SPECIAL = 4
UTF16 = 8
PAIRS = 16
MORE = 32
MASK = 4096
VOCABULARY_ERROR = 1
LIMIT_ERROR = 2
INPUT_ERROR = 3
TYPE_ERROR = 4
TRAPPED = 5
MOST_PARTS = 16
SMALLEST_BUFFER = 65536
SLICE_CHARACTERS = 262144
SLICE_ROWS = 8192
MOST_GROWTH = 201326592
LOAD_OPTIONS = [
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
]
DEFAULT_FILE_SIZE = 134217728
DEFAULT_ENTRIES = 1000000
DEFAULT_TOKEN_LENGTH = 4096
DEFAULT_TEXT_SIZE = 268435456
DEFAULT_MEMORY = 2147483648
DEFAULT_WORK = 256
