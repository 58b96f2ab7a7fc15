// Writes types/ from the JSDoc in src/. With --check, fails if the committed files differ.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// src/ imports the assets, so the compiler needs them.
import "./prepack.js";

const API = ["batch", "call", "limits", "load", "stream", "tokenizer", "train"];
const PUBLIC = ["errors", "index", "transformers/index", ...API.map((stem) => `api/${stem}`)];

const here = dirname(fileURLToPath(import.meta.url));
const root = dirname(here);

/**
 * @param {string} tool Its script, in node_modules.
 * @param {string[]} options
 */
function run(tool, options, input = "") {
  const script = join(root, "node_modules", tool);
  return execFileSync(process.execPath, [script, ...options], { cwd: root, input }).toString();
}

const emitted = mkdtempSync(join(tmpdir(), "isotok-types-"));
try {
  run("typescript/bin/tsc", ["--project", join(here, "tsconfig.json"), "--outDir", emitted]);
  for (const name of PUBLIC.map((stem) => `${stem}.d.ts`)) {
    const path = join(here, "types", name);
    // Biome takes the mark of private fields for dead code.
    const raw = readFileSync(join(emitted, "src", name), "utf8").replace(/ *#private;\n/, "");
    const text = run("@biomejs/biome/bin/biome", ["format", `--stdin-file-path=${path}`], raw);
    if (!process.argv.includes("--check")) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    } else if (readFileSync(path, "utf8") !== text) {
      console.error(`js/types/${name} is stale; run node js/declare.js`);
      process.exitCode = 1;
    }
  }
} finally {
  rmSync(emitted, { recursive: true });
}
