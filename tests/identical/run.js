// The outcomes of a folder's cases.json in Node or a browser. The twin of run.py.

import { instantiatedDigests } from "./watch.js";

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const isRecord = (value) => value != null && Object.getPrototypeOf(value) === Object.prototype;

function camelCaseKeys(value) {
  // The keys of other objects are the user's own, such as tokens.
  const entries = Object.entries(value).map(([key, item]) => [
    camelCase(key),
    key === "limits" ? camelCaseKeys(item) : item,
  ]);
  return Object.fromEntries(entries);
}

async function revive(value, read) {
  if (Array.isArray(value)) return Promise.all(value.map((item) => revive(item, read)));
  if (!isRecord(value)) return value;
  if ("$bytes" in value) return new Uint8Array(await read(value.$bytes));
  if ("$repeat" in value) return value.$repeat[0].repeat(value.$repeat[1]);
  if ("$bigint" in value) return BigInt(value.$bigint);
  return Object.fromEntries(await revive(Object.entries(value), read));
}

function plain(value, isotok) {
  const inner = (item) => plain(item, isotok);
  if (value instanceof isotok.Batch) {
    return inner({ ids: value.ids, offsets: value.offsets, rows: [...value] });
  }
  if (value instanceof Map) return Object.fromEntries(inner([...value]));
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(value, inner);
  if (isRecord(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([k, item]) => [snakeCase(k), inner(item)]),
    );
  }
  return typeof value === "bigint" ? Number(value) : value;
}

/** Flat arrays, cut into the rows that NumPy's have. */
function inRows({ shape: [length, width], rows, offsets, ...columns }) {
  const cut = (flat) =>
    Array.from({ length }, (_, row) => flat.slice(row * width, (row + 1) * width));
  const entries = Object.entries(columns).map(([name, all]) => [
    name,
    width === null ? all : cut(all),
  ]);
  if (offsets) {
    const spans = Array.from({ length: length * width }, (_, at) =>
      offsets.slice(2 * at, 2 * at + 2),
    );
    entries.push(["offsets", cut(spans)]);
  }
  return { ...Object.fromEntries(entries), ...(rows && { rows }) };
}

/** Offsets as Python counts them. One inside a surrogate pair becomes -1. */
function inCodePoints({ ids, offsets }, text) {
  const edges = [0];
  for (const character of text) edges.push(edges.at(-1) + character.length);
  return [ids, offsets.map((span) => span.map((unit) => edges.indexOf(unit)))];
}

function call(target, method, args) {
  if (method === undefined) return null;
  if (method === "__call__") return inRows(target(...args));
  const member = target[camelCase(method)];
  const value = typeof member === "function" ? Reflect.apply(member, target, args) : member;
  if (method === "encode_chat_with_mask") return value.then(({ ids, mask }) => [ids, mask]);
  return method === "encode_with_offsets" ? inCodePoints(value, args[0]) : value;
}

/** `read` gives the bytes of a file in the folder. */
export async function run(read) {
  // Imported late, so that nothing is compiled unwatched.
  const isotok = await import("./js/src/index.js");
  const tokenizers = new Map();
  const withOptions = async (args, options) =>
    revive(options ? [...args, camelCaseKeys(options)] : args, read);

  async function perform(target, { method, args = [], options, then }) {
    const value = await call(target, method, await withOptions(args, options));
    if (!then) return value;
    const values = [];
    for (const step of then) values.push(await perform(value, step));
    return values;
  }

  async function outcome({ source, load, ...rest }) {
    const key = JSON.stringify([source, load]);
    try {
      if (!tokenizers.has(key)) {
        const [make, input] = source.$train ? [isotok.train, source.$train] : [isotok.load, source];
        tokenizers.set(key, await make(...(await withOptions([input], load))));
      }
      return { value: plain(await perform(tokenizers.get(key), rest), isotok) };
    } catch (error) {
      const isItsClass = error.constructor === (isotok[error.name] ?? globalThis[error.name]);
      return { error: isItsClass ? error.name : `not a ${error.name}`, message: error.message };
    }
  }

  const outcomes = [];
  for (const row of JSON.parse(new TextDecoder().decode(await read("cases.json")))) {
    outcomes.push(await outcome(row));
  }
  return { outcomes, modules: await instantiatedDigests() };
}
