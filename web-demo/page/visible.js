// Gives a shape to characters that have none, so that every token can be seen and pointed at.

import { element } from "./dom.js";

const SHAPELESS = /( +|[\p{Cc}\p{Z}\p{Cf}\p{Default_Ignorable_Code_Point}])/u;
const SYMBOLS = new Map([
  ["\n", "↵"],
  ["\t", "⇥"],
]);
const NAMES = new Map([
  ["\r", "CR"],
  ["\u00a0", "NBSP"],
  ["\u200b", "ZWSP"],
  ["\u200c", "ZWNJ"],
  ["\u200d", "ZWJ"],
  ["\ufe0f", "VS16"],
  ["\ufeff", "BOM"],
]);

/**
 * @param {string} text
 * @returns {(Node | string)[]}
 */
export function visible(text) {
  // Splitting on a group leaves what it matched at the odd places.
  return text.split(SHAPELESS).flatMap((part, place) => {
    if (place % 2) return standIn(part);
    return part ? [/^\p{M}/u.test(part) ? `◌${part}` : part] : [];
  });
}

/**
 * @param {string} part
 * @returns {(Node | string)[]}
 */
function standIn(part) {
  if (part.startsWith(" ")) return [element("span", "blank", "·".repeat(part.length))];
  const symbol = SYMBOLS.get(part);
  if (symbol) return [element("span", "blank", symbol), ...(part === "\n" ? ["\n"] : [])];
  const code = part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return [element("span", "named", NAMES.get(part) ?? `U+${code}`)];
}
