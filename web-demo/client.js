// The page's end of the worker. A worker starts with the first question after a stop.

/** @typedef {import("./worker.js").Operations} Operations */

/** @type {Worker | undefined} */
let worker;
/** @type {Map<number, {resolve: (answer: any) => void, reject: (error: Error) => void}>} */
const waiting = new Map();
let tickets = 0;

/**
 * @template {keyof Operations} Name
 * @param {Name} operation
 * @param {Parameters<Operations[Name]>} question
 * @returns {Promise<Awaited<ReturnType<Operations[Name]>>>}
 */
export function ask(operation, ...[question]) {
  const ticket = tickets++;
  worker ??= start();
  worker.postMessage({ ticket, operation, question });
  return new Promise((resolve, reject) => waiting.set(ticket, { resolve, reject }));
}

function start() {
  const started = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  started.addEventListener("message", ({ data: { ticket, answer, error } }) => {
    if (error) waiting.get(ticket)?.reject(error);
    else waiting.get(ticket)?.resolve(answer);
    waiting.delete(ticket);
  });
  started.addEventListener("error", () =>
    stop(new Error("The tokenizer could not run. Is the page’s server still up?")),
  );
  return started;
}

/** @param {Error} reason What the open questions fail with. */
function stop(reason) {
  worker?.terminate();
  worker = undefined;
  for (const { reject } of waiting.values()) reject(reason);
  waiting.clear();
}
