// Feeds a batch to the module in slices.

import { ENCODE, SLICE_CHARACTERS, SLICE_ROWS } from "../runtime/protocol.js";
import { checkedList, checkedText } from "../runtime/values.js";
import { Batch } from "./batch.js";

/**
 * @param {import("../runtime/runner.js").Runner} runner
 * @param {Iterable<string>} texts
 * @param {number} flags
 */
export function encodeBatch(runner, texts, flags) {
  const rows = checkedList(texts, "texts");
  const offsets = new Uint32Array(rows.length + 1);
  const slices = [];
  for (const [start, stop] of rowRanges(rows)) {
    const reply = runner.request(ENCODE, rows.slice(start, stop), flags, start + 1);
    slices.push({ start, ids: reply.numbers(0) });
    const ends = reply.numbers(1);
    for (let row = start; row < stop; row++) offsets[row + 1] = offsets[start] + ends[row - start];
  }
  if (slices.length === 1) return new Batch(slices[0].ids, offsets);
  const ids = new Uint32Array(offsets[rows.length]);
  for (const slice of slices) ids.set(slice.ids, offsets[slice.start]);
  return new Batch(ids, offsets);
}

/**
 * Where each slice starts and stops.
 * @param {readonly string[]} rows
 * @param {readonly string[]} [pairs]
 */
export function rowRanges(rows, pairs) {
  const slices = [];
  let start = 0;
  let characters = 0;
  for (let row = 0; row < rows.length; row++) {
    characters += lengthOf(rows, row) + (pairs ? lengthOf(pairs, row) : 0);
    const stop = row + 1;
    if (characters >= SLICE_CHARACTERS || stop - start === SLICE_ROWS || stop === rows.length) {
      slices.push([start, stop]);
      start = stop;
      characters = 0;
    }
  }
  return slices;
}

/**
 * @param {readonly string[]} texts
 * @param {number} row
 */
function lengthOf(texts, row) {
  // The row's name is made only for an error.
  if (typeof texts[row] !== "string") checkedText(texts[row], `row ${row}`);
  return texts[row].length;
}
