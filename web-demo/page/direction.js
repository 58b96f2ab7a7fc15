// Lays out tokens of mixed writing directions. Left to itself, a browser puts a badge at the end of
// a right-to-left word on the side that the text around the word has.

import { element } from "./dom.js";

// The blocks that Unicode reserves for right-to-left scripts.
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
// Digits run from left to right in every script, and so do the signs between them.
const NUMBER = /\p{Nd}+(?:[-.,:/\u066b\u066c]\p{Nd}+)*/gu;

/**
 * Undefined for spaces, signs and digits, which go with the text before them.
 * @param {string} text
 */
function directionOf(text) {
  const letter = /\p{L}/u.exec(text)?.[0];
  return letter && (RIGHT_TO_LEFT.test(letter) ? "rtl" : "ltr");
}

/**
 * Wraps each run of tokens that have one direction. The whole has the direction of most tokens.
 * @param {{text: string, nodes: Node[]}[]} tokens
 */
export function inReadingOrder(tokens) {
  const directions = tokens.map(({ text }) => directionOf(text));
  const count = (/** @type {string} */ wanted) => directions.filter((one) => one === wanted).length;
  const direction = count("rtl") > count("ltr") ? "rtl" : "ltr";
  const numbers = numbersOf(tokens.map(({ text }) => text));
  let run = spanWith(direction);
  const runs = [run];
  /** @type {HTMLElement | undefined} */
  let number;
  for (const [place, { nodes }] of tokens.entries()) {
    const own = directions[place];
    if (own && own !== run.dir) {
      run = spanWith(own);
      runs.push(run);
    }
    const isInNumber = run.dir === "rtl" && !own && numbers[place] >= 0;
    if (!isInNumber || numbers[place] !== numbers[place - 1]) number = undefined;
    if (isInNumber) number ??= run.appendChild(spanWith("ltr"));
    (number ?? run).append(...nodes);
  }
  return { direction, runs: tokens.length > 0 ? runs : [] };
}

/**
 * For each token, the index of the number that it is a part of, or -1.
 * @param {string[]} texts
 */
function numbersOf(texts) {
  const numbers = [...texts.join("").matchAll(NUMBER)];
  let [start, next] = [0, 0];
  return texts.map(({ length }) => {
    while (numbers[next] && numbers[next].index + numbers[next][0].length <= start) next++;
    start += length;
    return numbers[next]?.index < start ? next : -1;
  });
}

/** @param {string} dir */
function spanWith(dir) {
  return Object.assign(element("span", ""), { dir });
}
