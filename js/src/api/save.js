// Saving a tokenizer. The module makes the files, and says which of a folder's are in their way.

import { InputError } from "../errors.js";
import { asking } from "../files/names.js";
import { listing } from "../files/offers.js";
import { hasFileSystem } from "../files/read.js";
import { writeAll } from "../files/writing.js";
import * as messages from "../runtime/messages.js";
import { nodeModule } from "../runtime/platform.js";
import { CLASS_FILES, SAVE } from "../runtime/protocol.js";
import { sourceParts } from "../runtime/runner.js";
import { readText } from "../runtime/text.js";
import { isUrl } from "../runtime/values.js";

/**
 * @param {import("../runtime/runner.js").Runner} runner
 * @param {unknown} folder
 */
export async function save(runner, folder) {
  if (!hasFileSystem()) throw new InputError("save needs a file system, as in Node");
  const [{ resolve }, { fileURLToPath }] = await Promise.all(["path", "url"].map(nodeModule));
  const given = isUrl(folder) ? fileURLToPath(folder.href) : folder;
  if (typeof given !== "string" || !given) throw new TypeError(messages.notAPath("folder"));
  const path = resolve(given);
  const reply = runner.request(
    SAVE,
    [runner.source, await filesOfModel(path, runner.source)].flatMap(sourceParts),
  );
  const [names, ...contents] = reply.items().map((item) => item.slice());
  const written = JSON.parse(readText(names));
  const files = new Map(contents.map((content, place) => [written[place], content]));
  await writeAll(path, files, async () => {
    const existing = (await listing(path)).map(({ name }) => name);
    return asking(runner.module)({ in_the_way: { existing, written } });
  });
}

/**
 * The folder's files that tell whether it is the model's own.
 * @param {string} folder
 * @param {import("../runtime/runner.js").Source} source
 */
async function filesOfModel(folder, source) {
  const files = new Map();
  // The folder may not exist yet, and another save may take a file away.
  for (const { name, read } of await listing(folder).catch(() => [])) {
    const isWanted = CLASS_FILES.includes(name) || source.files.has(name);
    const content = isWanted && (await read(source.limits.file_size).catch(() => undefined));
    if (content) files.set(name, content);
  }
  return { files, options: {} };
}
