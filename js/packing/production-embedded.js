// Takes the place of src/files/embedded.js in the build for a browser in production, for Vite's sake.
// Vite makes a worker one script, so it refuses an `import()` there, or includes every asset. It does
// copy a file that is named in the form below. Paths are relative to this file's place in builds/.

import { assetBytes as fromModule } from "../../../../src/files/embedded.js";
import { readBody } from "./read.js";

const URLS = {
  "isotok.wasm": () => new URL("../../../../assets/isotok.wasm", import.meta.url),
  "chat.wasm": () => new URL("../../../../assets/chat.wasm", import.meta.url),
  "gpt2.bin": () => new URL("../../../../assets/gpt2.bin", import.meta.url),
  "clip.bin": () => new URL("../../../../assets/clip.bin", import.meta.url),
  "cl100k.bin": () => new URL("../../../../assets/cl100k.bin", import.meta.url),
  "o200k.bin": () => new URL("../../../../assets/o200k.bin", import.meta.url),
};

const fromFile = (asset) => readBody(fetch(URLS[asset]()), Infinity);

// Vite writes `true` here, and drops the modules. Others that choose this build, such as Rollup, copy
// no files.
export const assetBytes = import.meta.env?.PROD ? fromFile : fromModule;
