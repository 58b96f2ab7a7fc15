// The requests of a stream, whose state the host keeps between them.

import * as protocol from "../runtime/protocol.js";
import { readText } from "../runtime/text.js";
import { checkedList, checkedText, idBytes } from "../runtime/values.js";

/** @typedef {import("../runtime/runner.js").Runner} Runner */

/**
 * @param {Runner} runner
 * @param {number} op
 * @param {import("../runtime/values.js").Part[]} parts
 * @param {number} flags
 */
export function ask(runner, op, parts, flags) {
  const reply = runner.request(op, parts, flags);
  return { text: readText(reply.part(0)), state: reply.part(1).slice() };
}

/**
 * The module gets only as much of the prompt's end as it needs.
 * @param {Runner} runner
 * @param {Iterable<number | bigint> | null} prompt
 * @param {string | Iterable<string>} stop
 * @param {number} flags
 * @param {string} errors
 */
export function firstState(runner, prompt, stop, flags, errors) {
  const stops = typeof stop === "string" ? [stop] : checkedList(stop, "stop");
  const settings = [errors, ...stops.map((text) => checkedText(text, "a stop string"))];
  const canSlice = Array.isArray(prompt) || ArrayBuffer.isView(prompt);
  const ids = /** @type {number[]} */ (
    canSlice ? prompt : new Int32Array(idBytes(prompt ?? []).buffer)
  );
  const all = flags | (prompt === null ? 0 : protocol.PROMPTED);
  for (let size = protocol.PROMPT_TAIL; ; size *= 8) {
    const parts = [idBytes(ids.slice(-size)), ...settings];
    const { text, state } = ask(runner, protocol.START_STREAM, parts, all);
    if (text || size >= ids.length) return state;
  }
}
