// One contender in a process of its own, where its caches and the compiler's are cold.
// Reads the texts as JSON, and prints JSON: node trial.js NAME check|time

import { createHash } from "node:crypto";
import { json } from "node:stream/consumers";
import { CONTENDERS } from "./contenders.js";

const [name, job] = process.argv.slice(2);
const texts = /** @type {string[]} */ (await json(process.stdin));
const encode = await CONTENDERS[name]();

/** @param {string} text */
function digestOfIds(text) {
  return createHash("sha256")
    .update(Uint32Array.from(encode(text)))
    .digest("base64");
}

/** @param {string[]} some */
function milliseconds(some) {
  globalThis.gc?.();
  const start = performance.now();
  for (const text of some) encode(text);
  return performance.now() - start;
}

const middle = texts.length >> 1;
const halves = [texts.slice(0, middle), texts.slice(middle)];
const result = job === "check" ? texts.map(digestOfIds) : halves.map(milliseconds);
console.log(JSON.stringify(result));
