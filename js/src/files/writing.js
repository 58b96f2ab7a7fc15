// Writes several files into a folder, so that a failure leaves it as it was.

import { ASIDE_SUFFIX } from "../runtime/protocol.js";
import { nodeModule } from "./read.js";

/**
 * Every file is whole on the disk before any is moved into place.
 * @param {string} folder
 * @param {Map<string, Uint8Array>} files
 * @param {string[]} aside Files to rename.
 */
export async function writeAll(folder, files, aside) {
  const [fs, { dirname, join }] = await Promise.all(["fs/promises", "path"].map(nodeModule));
  /** @type {(() => Promise<void>)[]} */
  const undo = [];
  const statusOf = (/** @type {string} */ path) => fs.lstat(path).catch(() => undefined);
  const makeFolder = async (/** @type {string} */ path) => {
    const first = await fs.mkdir(path, { recursive: true });
    if (first) undo.push(() => fs.rm(first, { recursive: true }));
  };
  const move = async (/** @type {string} */ from, /** @type {string} */ to) => {
    await fs.rename(from, to);
    undo.push(() => fs.rename(to, from));
  };

  let scratch = "";
  try {
    await makeFolder(folder);
    scratch = await fs.mkdtemp(join(folder, ".saving-"));
    undo.push(() => fs.rm(scratch, { recursive: true }));
    for (const [place, content] of [...files.values()].entries()) {
      await fs.writeFile(join(scratch, `new-${place}`), content, { flush: true });
    }
    for (const name of aside) {
      let unused = join(folder, name);
      while (await statusOf(unused)) unused += ASIDE_SUFFIX;
      await move(join(folder, name), unused);
    }
    for (const [place, name] of [...files.keys()].entries()) {
      const target = join(folder, name);
      await makeFolder(dirname(target));
      // A folder stays, and the next move then fails.
      const status = await statusOf(target);
      if (status && !status.isDirectory()) await move(target, join(scratch, `old-${place}`));
      await move(join(scratch, `new-${place}`), target);
    }
  } catch (error) {
    for (const step of undo.reverse()) await step();
    throw error;
  }
  await fs.rm(scratch, { recursive: true });
}
