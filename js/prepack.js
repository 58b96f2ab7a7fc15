// Makes the package's files that are not committed in this folder. It needs only Node.

import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { toCommonJs } from "./packing/commonjs.js";
import { entry, joined } from "./packing/joined.js";

const here = dirname(fileURLToPath(import.meta.url));
const written = new Set();

// Paths are relative to this folder.
const read = (path) => readFileSync(join(here, path));
const holds = (path, bytes) => existsSync(join(here, path)) && read(path).equals(bytes);

function filesIn(folder) {
  return readdirSync(join(here, folder))
    .sort()
    .flatMap((name) =>
      statSync(join(here, folder, name)).isDirectory()
        ? filesIn(`${folder}/${name}`)
        : `${folder}/${name}`,
    );
}

/** A reader sees the old file or the new one, never half of one. */
function write(path, content) {
  written.add(path);
  if (holds(path, Buffer.from(content))) return;
  const partial = join(here, `.partial-${process.pid}`);
  mkdirSync(dirname(join(here, path)), { recursive: true });
  writeFileSync(partial, content);
  renameSync(partial, join(here, path));
}

/** Writes an asset as it is, and as the module that src/files/embedded.js imports. */
function writeAsset(name, bytes) {
  const module = `assets/${name.replace(/\..*/, ".js")}`;
  // Compressing takes most of this script's time, and tests run it often.
  if (!holds(`assets/${name}`, bytes) || !existsSync(join(here, module))) {
    // A server's gzip takes back what base64 adds, but only where the bytes were compressed before.
    const compact = name.endsWith(".wasm") ? gzipSync(bytes, { level: 9 }) : bytes;
    write(module, `export const base64 = "${compact.toString("base64")}";\n`);
    write(`assets/${name}`, bytes);
  }
  write(`builds/commonjs/${module}`, toCommonJs(String(read(module))));
}

for (const name of ["isotok.wasm", "chat.wasm"]) writeAsset(name, read(`../python/isotok/${name}`));
for (const name of readdirSync(join(here, "../python/isotok/vocabularies"))) {
  const bytes = read(`../python/isotok/vocabularies/${name}`);
  if (name.endsWith(".LICENSE")) write(`licenses/${name}`, bytes);
  // Servers label a ".gz" file with Content-Encoding, and browsers then unzip it on the way.
  else writeAsset(name.replace(/\..*/, ".bin"), bytes);
}

const sources = new Map(filesIn("src").map((path) => [path, String(read(path))]));
for (const [path, source] of sources) {
  write(`builds/commonjs/${path}`, toCommonJs(source));
  // These two have a file of their own for finding the assets.
  for (const name of ["workerd", "production"]) {
    const isReplaced = path === "src/files/embedded.js";
    write(`builds/${name}/${path}`, isReplaced ? read(`packing/${name}-embedded.js`) : source);
  }
}
// TypeScript takes declarations for CommonJS if the nearest package.json says so.
write("builds/commonjs/package.json", '{ "type": "commonjs" }\n');
for (const path of filesIn("types")) write(`builds/commonjs/${path}`, read(path));

write("builds/node/joined.js", joined(sources));
for (const [name, path, peer] of [
  ["index", "src/index.js"],
  ["transformers", "src/transformers/index.js", "@huggingface/transformers"],
]) {
  write(`builds/node/${name}.js`, entry(path, sources.get(path), peer));
}

for (const path of filesIn("builds")) {
  if (!written.has(path)) rmSync(join(here, path), { force: true });
}

for (const path of filesIn("../licenses")) write(path.replace("../", ""), read(path));
write("LICENSE", read("../LICENSE"));
write("NOTICE", read("../NOTICE"));
write("README.md", read("../docs/javascript.md"));
