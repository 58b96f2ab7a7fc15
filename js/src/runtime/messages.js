// Written by scripts/generate_protocol.py. Edit the core's session/messages.rs.

/** @type {(name: unknown) => string} */
export const notAString = (name) => `${name} must be a string`;
/** @type {(name: unknown) => string} */
export const notStrings = (name) => `${name} must be a sequence of strings`;
/** @type {(name: unknown) => string} */
export const notAnInteger = (name) => `${name} must be an integer`;
/** @type {() => string} */
export const notIds = () => `ids must be a flat sequence of integers`;
/** @type {(kind: unknown) => string} */
export const notJson = (kind) => `a chat can hold only what JSON can, not a value of type ${kind}; give tools as JSON schemas`;
/** @type {() => string} */
export const endlessChat = () => `the chat holds itself, or is nested too deeply`;
/** @type {() => string} */
export const notFromLoad = () => `tokenizers are made by isotok.load`;
/** @type {(texts: unknown, pairs: unknown) => string} */
export const unequalPairs = (texts, pairs) => `there are ${texts} texts but ${pairs} pairs`;
/** @type {(row: unknown, rows: unknown) => string} */
export const noSuchRow = (row, rows) => `there is no row ${row} in a batch of ${rows}`;
/** @type {() => string} */
export const noPad = () => `this vocabulary has no token to pad with; give pad_id, or turn padding off`;
/** @type {(path: unknown) => string} */
export const noSuchFile = (path) => `${path} is not a file or a folder, nor one of the shipped "gpt2" and "clip"`;
/** @type {(path: unknown, reason: unknown) => string} */
export const unreadable = (path, reason) => `cannot read ${path}: ${reason}`;
/** @type {() => string} */
export const noRoom = () => `this process has no room for another instance of the module`;
/** @type {() => string} */
export const replyOutside = () => `the module's reply lies outside its memory`;
/** @type {() => string} */
export const trapped = () => `the module trapped; this is a bug in isotok`;
