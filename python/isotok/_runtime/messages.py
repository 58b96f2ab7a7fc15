"""Written by scripts/generate_protocol.py, mostly from wasm-core/shared/src."""


def not_a_string(name: object) -> str:
    return f'{name} must be a string'


def not_strings(name: object) -> str:
    return f'{name} must be a sequence of strings'


def not_an_integer(name: object) -> str:
    return f'{name} must be an integer'


def not_a_path(name: object) -> str:
    return f'{name} must be a path'


def not_ids() -> str:
    return 'ids must be a flat sequence of integers'


def not_json(kind: object) -> str:
    return f'a chat can hold only what JSON can, not a value of type {kind}; give tools as JSON schemas'


def endless_chat() -> str:
    return 'the chat holds itself, or is nested too deeply'


def no_turn_fits(count: object, most: object) -> str:
    return f'the system message and the last turn alone take {count} ids, which is more than the max_length of {most}'


def bad_chat(index: object, cause: object) -> str:
    return f'chat {index}: {cause}'


def first_turn_too_long() -> str:
    return 'its first turn alone has more ids than max_length'


def not_chats() -> str:
    return 'chats must be a sequence of chats, or a table with one in each row'


def unprinted(count: object, place: object) -> str:
    return f'the chat template left out the text of {count} of the messages, first in {place}; the model is not trained with that text'


def not_rows_of_ids() -> str:
    return 'rows must be a sequence of sequences of integers'


def not_a_row_of_ids(row: object) -> str:
    return f'row {row} must be a flat sequence of integers'


def not_a_column(name: object) -> str:
    return f'{name} must be a sequence of strings, not a table; give one column'


def read_only(name: object, cure: object) -> str:
    return f'a tokenizer never changes, so {name} cannot be set; {cure}'


def give_to_call() -> str:
    return 'give it to each call'


def give_to_load() -> str:
    return 'give it to load'


def not_from_load() -> str:
    return 'tokenizers are made by isotok.load'


def unequal_pairs(texts: object, pairs: object) -> str:
    return f'there are {texts} texts but {pairs} pairs'


def no_such_row(row: object, rows: object) -> str:
    return f'there is no row {row} in a batch of {rows}'


def no_pad() -> str:
    return 'this vocabulary has no token to pad with; give pad_id, or turn padding off'


def no_such_file(path: object) -> str:
    return f'{path} is not a file or a folder, nor a shipped vocabulary such as "gpt2" or "o200k_base"'


def content_as_path(start: object) -> str:
    return f"a string is a path, and {start} is none; give a file's content as bytes, such as new TextEncoder().encode(text)"


def not_on_hub(name: object) -> str:
    return f'{name} ships with isotok, so it has no revision or subfolder'


def seems_on_hub(call: object) -> str:
    return f'; for a model on the hub, use {call}'


def seems_local(repo: object) -> str:
    return f'{repo} is a path, not a model on the hub; use load'


def not_cached(names: object, repo: object) -> str:
    return f"the hub's cache lacks {names} of {repo}, which may change the ids; load the model once while online"


def load_as_it_is(folder: object) -> str:
    return f', or, if the model has no such files, give load the folder {folder}'


def bad_revision() -> str:
    return 'revision must be a branch, tag or commit'


def no_files_on_hub(place: object) -> str:
    return f"found no tokenizer's files in {place}; does it need another subfolder, or the name of a GGUF file as file?"


def bad_file() -> str:
    return "file must be the path of a file inside the model's folder"


def bad_subfolder() -> str:
    return "subfolder must be a path inside the model's folder"


def wrong_digest(place: object, sha256: object) -> str:
    return f'{place} does not have the SHA-256 {sha256}; it is damaged, or another file'


def unreadable(path: object, reason: object) -> str:
    return f'cannot read {path}: {reason}'


def unfinished_save(folder: object, which: object, pending: object) -> str:
    return f'a save to {folder} did not finish; save there again, or get the {which} tokenizer by moving the files in {pending} into that folder'


def keeps_changing(folder: object) -> str:
    return f'the files in {folder} keep changing; load it when nothing saves there'


def save_taken_over(folder: object) -> str:
    return f'this save to {folder} stalled, and another save has taken the folder over; save again'


def no_room() -> str:
    return 'this process has no room for another instance of the module'


def reply_outside() -> str:
    return "the module's reply lies outside its memory"


def trapped() -> str:
    return 'the module trapped; this is a bug in isotok'
