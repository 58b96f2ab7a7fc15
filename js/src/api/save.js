// Saving a tokenizer. The module makes the files, and says which of a folder's are in their way.

import { InputError } from "../errors.js";
import { offersOf } from "../files/offers.js";
import { hasFileSystem, nodeModule } from "../files/read.js";
import { writeAll } from "../files/writing.js";
import * as messages from "../runtime/messages.js";
import { SAVE } from "../runtime/protocol.js";
import { readText } from "../runtime/text.js";

/**
 * @param {import("../runtime/runner.js").Runner} runner
 * @param {string | URL} folder
 */
export async function save(runner, folder) {
  if (!hasFileSystem()) throw new InputError("save needs a file system, as in Node");
  const [fs, { resolve }, { fileURLToPath }] = await Promise.all(
    ["fs", "path", "url"].map(nodeModule),
  );
  const given = folder instanceof URL ? fileURLToPath(folder) : folder;
  if (typeof given !== "string" || !given) throw new TypeError(messages.notAPath("folder"));
  const path = resolve(given);
  const isFolder = fs.statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const existing = isFolder ? (await offersOf(path)).offers.map(({ name }) => name) : [];
  const reply = runner.request(SAVE, [...runner.sourceParts(), JSON.stringify(existing)]);
  const [header, ...contents] = reply.items().map((item) => item.slice());
  const { write, aside } = JSON.parse(readText(header));
  await writeAll(path, new Map(contents.map((content, place) => [write[place], content])), aside);
}
