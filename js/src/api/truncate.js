// Cutting a text to a model's length. The module gets only as much of it as it needs.

import { MORE, TRUNCATE, TRUNCATE_OPTIONS, TRUNCATE_PART, UTF16 } from "../runtime/protocol.js";
import { checkedOptions, checkedText } from "../runtime/values.js";
import { camelCase, givenOptions } from "./options.js";

const OPTIONS = TRUNCATE_OPTIONS.map(camelCase);

/**
 * @param {import("../runtime/runner.js").Runner} runner
 * @param {string} text
 * @param {{maxLength?: number, side?: string}} [options]
 */
export function truncate(runner, text, options) {
  checkedText(text);
  const given = givenOptions(checkedOptions(options, OPTIONS));
  const part = (/** @type {number} */ length) =>
    given.side === "left" ? text.substring(text.length - length) : text.substring(0, length);
  let [kept, wanted] = [0, TRUNCATE_PART];
  while (wanted) {
    const flags = UTF16 | (wanted < text.length ? MORE : 0);
    [kept, wanted] = runner
      .request(TRUNCATE, [JSON.stringify(given), part(wanted)], flags)
      .numbers(0);
  }
  return part(kept);
}
