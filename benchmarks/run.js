import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { CONTENDERS, OURS, REFERENCE } from "./contenders.js";

const USAGE = `Usage: node benchmarks/run.js [--corpus FILE] [--repeats N]

Check isotok's GPT-2 ids, then time it beside its peers, one call per text. Needs \`npm ci\`.

Prints a Markdown table. A ratio is the peer's time over isotok's, so above 1 isotok is faster.
Each entrant loads in a new process, and encodes one half of the corpus and then the other.

  --corpus FILE  a .jsonl[.xz] file with a "text" field (../shared/corpora/english.jsonl.xz)
  --repeats N    the median of this many (5)`;
const HEADER = `| Work | isotok | Beside the fastest right peer | Beside each |
|---|--:|--:|---|`;
const ENGLISH = fileURLToPath(new URL("../../shared/corpora/english.jsonl.xz", import.meta.url));
const TRIAL = fileURLToPath(new URL("trial.js", import.meta.url));
const NAMES = Object.keys(CONTENDERS);

/**
 * @param {string} path
 * @returns {string[]}
 */
function readCorpus(path) {
  try {
    let data = readFileSync(path);
    if (path.endsWith(".xz"))
      data = execFileSync("xz", ["-d"], { input: data, maxBuffer: 2 ** 30 });
    const lines = new TextDecoder().decode(data).split("\n");
    const texts = lines.filter((line) => line.trim()).map((line) => JSON.parse(line).text);
    if (!texts.length) throw new Error("no texts");
    if (texts.some((text) => typeof text !== "string")) throw new Error("a line has no text");
    return texts;
  } catch (error) {
    throw new Error(`${path}: ${error}; give --corpus a JSON Lines file with a "text" field`);
  }
}

/**
 * @param {string} name
 * @param {"check" | "time"} job
 * @param {string[]} texts
 */
function trial(name, job, texts) {
  const options = { input: JSON.stringify(texts), maxBuffer: 2 ** 30 };
  const output = execFileSync(process.execPath, ["--expose-gc", TRIAL, name, job], options);
  return JSON.parse(output.toString());
}

/**
 * @param {string[]} texts
 * @returns {Record<string, number>}
 */
function countWrong(texts) {
  /** @type {string[][]} */
  const answers = NAMES.map((name) => trial(name, "check", texts));
  const expected = answers[NAMES.indexOf(REFERENCE)];
  const counts = answers.map((rows) => expected.filter((ids, row) => ids !== rows[row]).length);
  return Object.fromEntries(NAMES.map((name, index) => [name, counts[index]]));
}

/** @param {number[]} numbers */
function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * @param {string} corpus
 * @param {number} repeats
 */
function measure(corpus, repeats) {
  const texts = readCorpus(corpus);
  const total = texts.length.toLocaleString("en");
  const wrong = countWrong(texts);
  if (wrong[OURS]) throw new Error(`isotok is wrong on ${wrong[OURS]} of ${total} inputs`);

  // Interleaved, so that a slow spell of the machine falls on everyone.
  const rounds = Array.from({ length: repeats }, () =>
    Object.fromEntries(NAMES.map((name) => [name, trial(name, "time", texts)])),
  );
  /** @param {string} name */
  function time(name) {
    const [first, second] = [0, 1].map((half) => median(rounds.map((round) => round[name][half])));
    return Math.sqrt(first * second);
  }
  const peers = NAMES.filter((name) => name !== OURS);
  const fastest = Math.min(...peers.filter((name) => !wrong[name]).map(time));
  const each = peers.map((name) => {
    const fault = wrong[name] ? ` (${wrong[name]} of ${total} texts wrong)` : "";
    return `${name} ${(time(name) / time(OURS)).toFixed(2)}${fault}`;
  });
  const figures = [`${time(OURS).toFixed(0)} ms`, (fastest / time(OURS)).toFixed(2)];
  const work = `GPT-2 in Node, ${basename(corpus).split(".")[0]}`;
  console.log(`${HEADER}\n| ${[work, ...figures, each.join(", ")].join(" | ")} |`);
}

function main() {
  const { values } = parseArgs({
    options: {
      corpus: { type: "string", default: ENGLISH },
      repeats: { type: "string", default: "5" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(USAGE);
  if (!/^[1-9]\d*$/.test(values.repeats)) throw new Error("--repeats must be 1, 2, 3 or more");
  measure(values.corpus, Number(values.repeats));
}

try {
  main();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
