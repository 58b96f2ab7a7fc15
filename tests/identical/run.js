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

function call(tokenizer, method, args) {
  if (method === undefined) return null;
  const member = method === "__call__" ? tokenizer : tokenizer[camelCase(method)];
  return typeof member === "function" ? Reflect.apply(member, tokenizer, args) : member;
}

/** `read` gives the bytes of a file in the folder. */
export async function run(read) {
  // Imported late, so that nothing is compiled unwatched.
  const isotok = await import("./js/src/index.js");
  const tokenizers = new Map();
  const withOptions = async (args, options) =>
    revive(options ? [...args, camelCaseKeys(options)] : args, read);

  async function outcome({ source, load, method, args = [], options }) {
    const key = JSON.stringify([source, load]);
    try {
      if (!tokenizers.has(key)) {
        tokenizers.set(key, await isotok.load(...(await withOptions([source], load))));
      }
      const value = call(tokenizers.get(key), method, await withOptions(args, options));
      return { value: plain(value, isotok) };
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
