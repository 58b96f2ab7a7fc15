// Which shipped vocabulary a name stands for, such as o200k_base for "gpt-4o".

import { nodeModule } from "../runtime/platform.js";
import {
  ENCODINGS_OF_MODELS,
  ENCODINGS_OF_PREFIXES,
  SHIPPED_VOCABULARIES,
} from "../runtime/protocol.js";
import { vocabularyBytes } from "./assets.js";
import { Listing } from "./offers.js";
import { hasFileSystem } from "./read.js";

const FILES = new Map(SHIPPED_VOCABULARIES.map(([name, file]) => [name, file]));
/** The shipped vocabularies that are not among tiktoken's encodings. The hub has models so named. */
const PLAIN = ["gpt2", "clip"];

/**
 * Whether `load` takes `source` for a shipped vocabulary. An encoding's name yields to a path that
 * exists, since a tokenizer that was made from one is often saved under its name.
 * @param {unknown} source
 */
export async function isShipped(source) {
  if (typeof source !== "string" || !FILES.has(source)) return false;
  if (PLAIN.includes(source) || !hasFileSystem()) return true;
  const { lstat } = await nodeModule("fs/promises");
  return !(await lstat(source).catch(() => undefined));
}

/**
 * The shipped vocabulary that `fromPretrained` takes `name` for, or undefined if it asks the hub.
 * @param {string} name
 */
export function encodingOf(name) {
  if (name.includes("/") || PLAIN.includes(name)) return undefined;
  if (FILES.has(name)) return name;
  /** @type {(table: string[][], matches: (entry: string) => boolean) => string | undefined} */
  const find = (table, matches) => table.find(([, names]) => names.split(/\s+/).some(matches))?.[0];
  return (
    find(ENCODINGS_OF_MODELS, (model) => model === name) ??
    find(ENCODINGS_OF_PREFIXES, (prefix) => name.startsWith(prefix))
  );
}

/**
 * Encodings share files, so the core tells them apart by the name that the file is offered under.
 * @param {string} name
 */
export async function shippedListing(name) {
  const file = /** @type {string} */ (FILES.get(name));
  const bytes = await vocabularyBytes(file.replace(/\..*/, ".bin"));
  const read = async () => bytes;
  return new Listing([{ name: PLAIN.includes(name) ? file : name, size: bytes.length, read }]);
}
