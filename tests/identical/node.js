import { readFile } from "node:fs/promises";
import { run } from "./run.js";

console.log(JSON.stringify(await run((name) => readFile(new URL(name, import.meta.url)))));
