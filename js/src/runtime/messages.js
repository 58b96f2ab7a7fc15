// Written by scripts/generate_protocol.py, mostly from wasm-core/shared/src.

/** @type {(name: unknown) => string} */
export const notAString = (name) => `${name} must be a string`;
/** @type {(name: unknown) => string} */
export const notStrings = (name) => `${name} must be a sequence of strings`;
/** @type {(name: unknown) => string} */
export const notAnInteger = (name) => `${name} must be an integer`;
/** @type {(name: unknown) => string} */
export const notAPath = (name) => `${name} must be a path`;
/** @type {() => string} */
export const notIds = () => `ids must be a flat sequence of integers`;
/** @type {(kind: unknown) => string} */
export const notJson = (kind) => `a chat can hold only what JSON can, not a value of type ${kind}; give tools as JSON schemas`;
/** @type {() => string} */
export const endlessChat = () => `the chat holds itself, or is nested too deeply`;
/** @type {(count: unknown, most: unknown) => string} */
export const noTurnFits = (count, most) => `the system message and the last turn alone take ${count} ids, which is more than the max_length of ${most}`;
/** @type {(index: unknown, cause: unknown) => string} */
export const badChat = (index, cause) => `chat ${index}: ${cause}`;
/** @type {() => string} */
export const firstTurnTooLong = () => `its first turn alone has more ids than max_length`;
/** @type {() => string} */
export const notChats = () => `chats must be a sequence of chats, or a table with one in each row`;
/** @type {(count: unknown, place: unknown) => string} */
export const unprinted = (count, place) => `the chat template left out the text of ${count} of the messages, first in ${place}; the model is not trained with that text`;
/** @type {() => string} */
export const notRowsOfIds = () => `rows must be a sequence of sequences of integers`;
/** @type {(row: unknown) => string} */
export const notARowOfIds = (row) => `row ${row} must be a flat sequence of integers`;
/** @type {(name: unknown) => string} */
export const notAColumn = (name) => `${name} must be a sequence of strings, not a table; give one column`;
/** @type {(name: unknown, cure: unknown) => string} */
export const readOnly = (name, cure) => `a tokenizer never changes, so ${name} cannot be set; ${cure}`;
/** @type {() => string} */
export const giveToCall = () => `give it to each call`;
/** @type {() => string} */
export const giveToLoad = () => `give it to load`;
/** @type {() => string} */
export const notFromLoad = () => `tokenizers are made by isotok.load`;
/** @type {(texts: unknown, pairs: unknown) => string} */
export const unequalPairs = (texts, pairs) => `there are ${texts} texts but ${pairs} pairs`;
/** @type {(row: unknown, rows: unknown) => string} */
export const noSuchRow = (row, rows) => `there is no row ${row} in a batch of ${rows}`;
/** @type {() => string} */
export const noPad = () => `this vocabulary has no token to pad with; give pad_id, or turn padding off`;
/** @type {(path: unknown) => string} */
export const noSuchFile = (path) => `${path} is not a file or a folder, nor a shipped vocabulary such as "gpt2" or "o200k_base"`;
/** @type {(start: unknown) => string} */
export const contentAsPath = (start) => `a string is a path, and ${start} is none; give a file's content as bytes, such as new TextEncoder().encode(text)`;
/** @type {(name: unknown) => string} */
export const notOnHub = (name) => `${name} ships with isotok, so it has no revision or subfolder`;
/** @type {(call: unknown) => string} */
export const seemsOnHub = (call) => `; for a model on the hub, use ${call}`;
/** @type {(repo: unknown) => string} */
export const seemsLocal = (repo) => `${repo} is a path, not a model on the hub; use load`;
/** @type {(names: unknown, repo: unknown) => string} */
export const notCached = (names, repo) => `the hub's cache lacks ${names} of ${repo}, which may change the ids; load the model once while online`;
/** @type {(folder: unknown) => string} */
export const loadAsItIs = (folder) => `, or, if the model has no such files, give load the folder ${folder}`;
/** @type {() => string} */
export const badRevision = () => `revision must be a branch, tag or commit`;
/** @type {(place: unknown) => string} */
export const noFilesOnHub = (place) => `found no tokenizer's files in ${place}; does it need another subfolder, or the name of a GGUF file as file?`;
/** @type {() => string} */
export const badFile = () => `file must be the path of a file inside the model's folder`;
/** @type {() => string} */
export const badSubfolder = () => `subfolder must be a path inside the model's folder`;
/** @type {(place: unknown, sha256: unknown) => string} */
export const wrongDigest = (place, sha256) => `${place} does not have the SHA-256 ${sha256}; it is damaged, or another file`;
/** @type {(path: unknown, reason: unknown) => string} */
export const unreadable = (path, reason) => `cannot read ${path}: ${reason}`;
/** @type {(folder: unknown, which: unknown, pending: unknown) => string} */
export const unfinishedSave = (folder, which, pending) => `a save to ${folder} did not finish; save there again, or get the ${which} tokenizer by moving the files in ${pending} into that folder`;
/** @type {(folder: unknown) => string} */
export const keepsChanging = (folder) => `the files in ${folder} keep changing; load it when nothing saves there`;
/** @type {(folder: unknown) => string} */
export const saveTakenOver = (folder) => `this save to ${folder} stalled, and another save has taken the folder over; save again`;
/** @type {() => string} */
export const noRoom = () => `this process has no room for another instance of the module`;
/** @type {() => string} */
export const replyOutside = () => `the module's reply lies outside its memory`;
/** @type {() => string} */
export const trapped = () => `the module trapped; this is a bug in isotok`;
