// Feeds a batch to the module in slices.

import * as messages from "../runtime/messages.js";
import { DECODE_BATCH, ENCODE, SLICE_CHARACTERS, SLICE_ROWS } from "../runtime/protocol.js";
import { readText } from "../runtime/text.js";
import { checkedList, checkedText, idBytes, isSequence } from "../runtime/values.js";
import { Batch } from "./batch.js";

/**
 * @param {import("../runtime/runner.js").Runner} runner
 * @param {Iterable<string>} texts
 * @param {{flags: number, markers?: string}} encoding
 */
export function encodeBatch(runner, texts, { flags, markers }) {
  const rows = checkedList(texts, "texts");
  const offsets = new Uint32Array(rows.length + 1);
  const slices = [];
  for (const [start, stop] of rowRanges(rows.length, (row) => lengthOf(rows, row))) {
    const parts = rows.slice(start, stop);
    if (markers) parts.push(markers);
    const reply = runner.request(ENCODE, parts, flags, start + 1);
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
 * @param {import("../runtime/runner.js").Runner} runner
 * @param {Iterable<Iterable<number | bigint>>} rows
 * @param {number} flags
 * @param {string} errors
 */
export function decodeBatch(runner, rows, flags, errors) {
  if (!isSequence(rows)) throw new TypeError(messages.notRowsOfIds());
  const parts = Array.from(rows, (ids, row) => {
    try {
      return idBytes(ids);
    } catch (cause) {
      throw new TypeError(messages.notARowOfIds(row), { cause });
    }
  });
  return rowRanges(parts.length, (row) => parts[row].length).flatMap(([start, stop]) => {
    const request = [...parts.slice(start, stop), errors];
    return runner
      .request(DECODE_BATCH, request, flags, start + 1)
      .items()
      .map(readText);
  });
}

/**
 * Where each slice starts and stops. An empty batch has one, so that its options are checked too.
 * @param {number} rows
 * @param {(row: number) => number} sizeOf
 */
export function rowRanges(rows, sizeOf) {
  if (rows === 0) return [[0, 0]];
  const slices = [];
  let start = 0;
  let characters = 0;
  for (let row = 0; row < rows; row++) {
    characters += sizeOf(row);
    const stop = row + 1;
    if (characters >= SLICE_CHARACTERS || stop - start === SLICE_ROWS || stop === rows) {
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
export function lengthOf(texts, row) {
  // The row's name is made only for an error.
  if (typeof texts[row] !== "string") checkedText(texts[row], `row ${row}`);
  return texts[row].length;
}
