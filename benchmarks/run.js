import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { CONTENDERS, OURS, REFERENCE } from "./contenders.js";

const USAGE = `Usage: node benchmarks/run.js [--corpus FILE] [--repeats N] [--peer NAME]...

Check isotok's GPT-2 ids, then time it beside its peers, one call per text. Then time the start
with o200k, from the import to the first ids. Needs \`npm ci\`.

Prints a Markdown table. A ratio is the peer's time over isotok's, so above 1 isotok is faster.
Each entrant loads in a new process, and encodes one half of the corpus and then the other.

  --corpus FILE  a .jsonl[.xz] file with a "text" field, in place of those in ../shared/corpora
  --repeats N    the median of this many (5)
  --peer NAME    time only this peer; may be repeated`;
const HEADER = `| Work | isotok | Beside the fastest right peer | Beside each |
|---|--:|--:|---|`;
const CORPORA = fileURLToPath(new URL("../../shared/corpora/", import.meta.url));
const ROOT = fileURLToPath(new URL("..", import.meta.url));
const STARTS = {
  [OURS]: `(await (await import("isotok")).load("o200k_base")).encode("Hello, world")`,
  "gpt-tokenizer": `(await import("gpt-tokenizer/encoding/o200k_base")).encode("Hello, world")`,
};
const TRIAL = fileURLToPath(new URL("trial.js", import.meta.url));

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
 * @param {string[]} names
 * @param {string[]} texts
 * @returns {Record<string, number>}
 */
function countWrong(names, texts) {
  /** @type {string[]} */
  const expected = trial(REFERENCE, "check", texts);
  /** @param {string} name */
  function count(name) {
    const rows = name === REFERENCE ? expected : trial(name, "check", texts);
    return expected.filter((ids, row) => ids !== rows[row]).length;
  }
  return Object.fromEntries(names.map((name) => [name, count(name)]));
}

/** @param {number[]} numbers */
function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * @param {string} work
 * @param {string[]} texts
 * @param {string[]} peers
 * @param {number} repeats
 */
function measure(work, texts, peers, repeats) {
  const [names, total] = [[OURS, ...peers], texts.length.toLocaleString("en")];
  const wrong = countWrong(names, texts);
  if (wrong[OURS]) throw new Error(`isotok is wrong on ${wrong[OURS]} of ${total} inputs`);

  // Interleaved, so that a slow spell of the machine falls on everyone.
  const rounds = Array.from({ length: repeats }, () =>
    Object.fromEntries(names.map((name) => [name, trial(name, "time", texts)])),
  );
  /** @param {string} name */
  function time(name) {
    const [first, second] = [0, 1].map((half) => median(rounds.map((round) => round[name][half])));
    return Math.sqrt(first * second);
  }
  const fastest = Math.min(...peers.filter((name) => !wrong[name]).map(time));
  const each = peers.map((name) => {
    const fault = wrong[name] ? ` (${wrong[name]} of ${total} texts wrong)` : "";
    return `${name} ${(time(name) / time(OURS)).toFixed(2)}${fault}`;
  });
  const figures = [`${time(OURS).toFixed(1)} ms`, (fastest / time(OURS)).toFixed(2)];
  console.log(`| ${[work, ...figures, each.join(", ")].join(" | ")} |`);
}

/** @param {number} repeats */
function measureStart(repeats) {
  /** @param {string} code */
  function time(code) {
    const timed = `const at = performance.now(); ${code}; console.log(performance.now() - at);`;
    const run = ["--input-type=module", "--eval", timed];
    return Number.parseFloat(execFileSync(process.execPath, run, { cwd: ROOT }).toString());
  }
  const rounds = Array.from({ length: 5 * repeats }, () => Object.values(STARTS).map(time));
  const [ours, theirs] = [0, 1].map((nth) => median(rounds.map((round) => round[nth])));
  const ratio = (theirs / ours).toFixed(2);
  console.log(`| Start with o200k | ${ours.toFixed(0)} ms | ${ratio} | gpt-tokenizer ${ratio} |`);
}

function main() {
  const { values } = parseArgs({
    options: {
      corpus: { type: "string" },
      peer: { type: "string", multiple: true },
      repeats: { type: "string", default: "5" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(USAGE);
  if (!/^[1-9]\d*$/.test(values.repeats)) throw new Error("--repeats must be 1, 2, 3 or more");
  const known = Object.keys(CONTENDERS).filter((name) => name !== OURS);
  const [peers, repeats] = [values.peer ?? known, Number(values.repeats)];
  if (!peers.every((name) => known.includes(name))) {
    throw new Error(`--peer must be one of ${known.join(", ")}`);
  }
  const corpus = (/** @type {string} */ name) =>
    readCorpus(values.corpus ?? `${CORPORA}${name}.jsonl.xz`);
  const lines = corpus("captions").map((text) =>
    Array.from(text.slice(0, 120)).slice(0, 60).join(""),
  );
  console.log(HEADER);
  measure("Documents", corpus("english"), peers, repeats);
  measure("One short line at a time", lines, peers, repeats);
  measureStart(repeats);
}

try {
  main();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
