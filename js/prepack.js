// Copies in the files that are committed once, outside this folder.

import { copyFileSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const here = dirname(fileURLToPath(import.meta.url));
const root = dirname(here);

/**
 * A reader sees the old file or the new one, never half of one.
 * @param {string} from
 * @param {string} to
 */
function copy(from, to) {
  const partial = join(here, `.partial-${process.pid}`);
  mkdirSync(dirname(join(here, to)), { recursive: true });
  copyFileSync(join(root, from), partial);
  renameSync(partial, join(here, to));
}

for (const name of ["isotok", "chat"]) copy(`python/isotok/${name}.wasm`, `assets/${name}.wasm`);
for (const name of ["gpt2", "clip"]) {
  // Servers label a ".gz" file with Content-Encoding, and browsers then unzip it on the way.
  copy(`python/isotok/vocabularies/${name}.txt.gz`, `assets/${name}.bin`);
  copy(`python/isotok/vocabularies/${name}.LICENSE`, `licenses/${name}.LICENSE`);
}
for (const name of readdirSync(join(root, "licenses"))) {
  copy(`licenses/${name}`, `licenses/${name}`);
}
copy("LICENSE", "LICENSE");
copy("NOTICE", "NOTICE");
copy("docs/javascript.md", "README.md");
