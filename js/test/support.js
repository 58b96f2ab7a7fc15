import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

export const MODULE_URL = new URL("../assets/isotok.wasm", import.meta.url);

export function asset(name) {
  return readFileSync(new URL(name, MODULE_URL));
}

/** A GPT-2 vocabulary: ids 0 to 255 are the bytes, and each merge takes the next one. */
export function tiny(...merges) {
  return { "merges.txt.gz": gzipSync(["#version: 0.2", ...merges].join("\n")) };
}

/** Records every instance, and lets a test alter the arguments of each call. */
export function watchInstances(context, alter = (request) => request) {
  const { Instance } = WebAssembly;
  const made = [];
  WebAssembly.Instance = class {
    constructor(module) {
      const { exports } = new Instance(module);
      made.push(exports);
      const call = (...request) => exports.call(...alter(request));
      this.exports = { ...exports, call };
    }
  };
  context.after(() => {
    WebAssembly.Instance = Instance;
  });
  return made;
}
