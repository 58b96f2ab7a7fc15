// The package's assets as JavaScript modules, the one kind of file that every bundler and runtime
// finds without configuration. prepack.js writes them.

import { nodeModule } from "../runtime/platform.js";
import { hasFileSystem } from "./read.js";
import { growing } from "./starts.js";

/**
 * Each has the base64 of a vocabulary's file, or of a WebAssembly module after gzip. Bundlers follow
 * only an import whose path is spelled out.
 * @type {Record<string, () => Promise<{base64: string}>>}
 */
const IMPORTS = {
  "isotok.wasm": () => import("../../assets/isotok.js"),
  "chat.wasm": () => import("../../assets/chat.js"),
  "gpt2.bin": () => import("../../assets/gpt2.js"),
  "clip.bin": () => import("../../assets/clip.js"),
  "cl100k.bin": () => import("../../assets/cl100k.js"),
  "o200k.bin": () => import("../../assets/o200k.js"),
};

/** More than either module's size. With less, zlib waits for the main thread after each chunk. */
const CHUNK_SIZE = 1 << 22;

/**
 * In Node, its own functions take a third of the time of the web's, before every program's first ids.
 * @param {string} asset
 */
export async function assetBytes(asset) {
  const decode = hasFileSystem() ? decodeInNode : decodeOnWeb;
  return decode((await IMPORTS[asset]()).base64, asset.endsWith(".wasm"));
}

/** @typedef {(base64: string, isGzipped: boolean) => Promise<Uint8Array<ArrayBuffer>>} Decode */

/** @type {Decode} */
async function decodeInNode(base64, isGzipped) {
  const [{ Buffer }, zlib] = await Promise.all(["buffer", "zlib"].map(nodeModule));
  const bytes = Buffer.from(base64, "base64");
  if (!isGzipped) return bytes;
  return new Promise((resolve, reject) => {
    /** @type {(error: Error | null, result: Uint8Array<ArrayBuffer>) => void} */
    const settle = (error, result) => (error ? reject(error) : resolve(result));
    zlib.gunzip(bytes, { chunkSize: CHUNK_SIZE }, settle);
  });
}

/** @type {Decode} */
async function decodeOnWeb(base64, isGzipped) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  if (!isGzipped) return bytes;
  const reader = new Blob([bytes])
    .stream()
    .pipeThrough(new DecompressionStream("gzip"))
    .getReader();
  return growing(async () => (await reader.read()).value)(Infinity);
}
