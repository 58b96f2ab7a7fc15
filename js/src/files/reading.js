// Reads a folder that a save may be changing, or may have left unfinished.

import { VocabularyError } from "../errors.js";
import * as messages from "../runtime/messages.js";
import { MOST_FOLDER_READS } from "../runtime/protocol.js";
import { listing } from "./offers.js";
import { pause, SavedFolder } from "./scratch.js";

/**
 * What `read` gives, or throws, while the tokenizer's files are those of one save.
 * @template T
 * @param {string} path
 * @param {import("./names.js").Ask} ask
 * @param {() => Promise<T>} read
 */
export async function readWhole(path, ask, read) {
  const folder = await SavedFolder.open(path);
  for (let round = 0; round < MOST_FOLDER_READS; round++) {
    const before = await listing(path);
    if (await waitedForSave(folder)) continue;
    const result = read();
    await Promise.allSettled([result]);
    const changed = changedNames(before, await listing(path));
    // Other files, such as a training's log, may change all the time.
    if (!changed.length || !(await ask({ known: changed })).length) return result;
  }
  throw new VocabularyError(messages.keepsChanging(path));
}

/**
 * Whether a save was moving files.
 * @param {SavedFolder} folder
 */
async function waitedForSave(folder) {
  const firstSeen = new Map();
  for (const scratch of folder.scratches()) {
    for (let hasWaited = false; ; hasWaited = true) {
      // Asked first, since a save may finish and its process end at any time.
      const isAbandoned = scratch.isAbandoned(firstSeen);
      const pending = scratch.pending();
      if (!folder.namesIn(pending).length) {
        // A scratch folder that is gone may live on under the name of a save that took it over.
        if (hasWaited || !folder.has(scratch.path)) return true;
        break;
      }
      const which = pending === scratch.new ? "new" : "earlier";
      if (isAbandoned) {
        throw new VocabularyError(messages.unfinishedSave(folder.path, which, pending));
      }
      await pause();
    }
  }
  return false;
}

/** @param {import("./offers.js").Offer[][]} listings Two of one folder. */
function changedNames(...listings) {
  const [before, after] = listings.map(
    (offers) => new Map(offers.map((it) => [it.name, it.stamp])),
  );
  return [...before.keys(), ...after.keys()].filter((name) => before.get(name) !== after.get(name));
}
