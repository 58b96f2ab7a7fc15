// Writes several files into a folder as one change, whatever stops it and whoever else saves.

import { IsotokError } from "../errors.js";
import * as messages from "../runtime/messages.js";
import { ASIDE_SUFFIX } from "../runtime/protocol.js";
import { ignoring, pause, SavedFolder } from "./scratch.js";

/**
 * @param {string} path Absolute.
 * @param {Map<string, Uint8Array>} files
 * @param {() => Promise<string[]>} inTheWay Names the files to move aside. It is asked once no
 *   other save can interfere.
 */
export async function writeAll(path, files, inTheWay) {
  const folder = await SavedFolder.open(path);
  const save = new Save(folder);
  try {
    await save.lock();
    await save.stage(files);
    save.exchange([...files.keys()], await inTheWay());
  } catch (cause) {
    if (!save.hasLock || folder.has(save.scratch.path)) throw cause;
    throw new IsotokError(messages.saveTakenOver(path), { cause });
  } finally {
    save.close();
  }
}

class Save {
  hasLock = false;
  #folder;
  /** @type {string[]} The deepest first. */
  #madeFolders = [];
  /** @type {[source: string, target: string][]} */
  #placed = [];
  #mustRevoke = false;

  /** @param {SavedFolder} folder */
  constructor(folder) {
    this.#folder = folder;
    this.scratch = folder.freshScratch();
    for (let path = folder.path; !folder.has(path) && !this.#madeFolders.includes(path); ) {
      this.#madeFolders.push(path);
      path = folder.paths.dirname(path);
    }
  }

  /** A save holds the folder if, after making its scratch folder, it finds no other one. */
  async lock() {
    const firstSeen = new Map();
    while (!this.hasLock) {
      const others = this.#folder.scratches();
      const abandoned = others.find((other) => other.isAbandoned(firstSeen));
      if (abandoned) {
        // Another save may be quicker.
        ignoring(["ENOENT"], () => this.#folder.fs.renameSync(abandoned.path, this.scratch.path));
        this.scratch.settle();
      } else if (others.length || !this.#tryLock()) {
        await pause();
      }
    }
  }

  #tryLock() {
    const folder = this.#folder;
    folder.fs.mkdirSync(folder.path, { recursive: true });
    folder.makeFolder(folder.saves);
    if (folder.statusOf(folder.saves)?.isSymbolicLink()) {
      throw systemError("ENOTDIR", "not a directory", folder.saves);
    }
    // A save that ended just now may have removed the parent.
    ignoring(["ENOENT"], () => folder.fs.mkdirSync(this.scratch.path));
    const found = folder.scratches();
    this.hasLock = found.length === 1 && found[0].name === this.scratch.name;
    if (!this.hasLock) this.scratch.settle();
    return this.hasLock;
  }

  /** @param {Map<string, Uint8Array>} files */
  async stage(files) {
    const folder = this.#folder;
    const { fs, paths } = folder;
    fs.mkdirSync(this.scratch.old);
    fs.mkdirSync(this.scratch.new);
    for (const [name, content] of files) {
      const [staged, target] = [paths.join(this.scratch.new, name), folder.file(name)];
      if (fs.statSync(target, { throwIfNoEntry: false })?.isDirectory()) {
        throw systemError("EISDIR", "illegal operation on a directory", target);
      }
      if (!folder.has(paths.dirname(target))) this.#madeFolders.unshift(paths.dirname(target));
      folder.makeFolder(paths.dirname(staged));
      await fs.promises.writeFile(staged, content, { flush: true });
    }
  }

  /**
   * All the old files leave before a new one comes, so the folder never holds both.
   * @param {string[]} names
   * @param {string[]} aside
   */
  exchange(names, aside) {
    const [folder, scratch] = [this.#folder, this.scratch];
    const { join } = folder.paths;
    const replaced = names.filter((name) => folder.has(folder.file(name)));
    for (const name of [...aside, ...replaced]) {
      folder.move(folder.file(name), join(scratch.old, name));
    }
    this.#mustRevoke = true;
    folder.fs.writeFileSync(scratch.commit, replaced.map((name) => `${name}\0`).join(""));
    for (const name of names) this.#place(join(scratch.new, name), folder.file(name));
    for (const name of aside) {
      this.#place(join(scratch.old, name), folder.unused(name + ASIDE_SUFFIX));
    }
    this.#mustRevoke = false;
    this.#madeFolders = [];
  }

  /**
   * @param {string} source
   * @param {string} target
   */
  #place(source, target) {
    this.#folder.move(source, target);
    this.#placed.push([source, target]);
  }

  /** Undoes an unfinished exchange, and unlocks. */
  close() {
    const folder = this.#folder;
    if (this.#mustRevoke && folder.has(this.scratch.commit)) {
      for (const [source, target] of this.#placed.reverse()) folder.fs.renameSync(target, source);
      folder.fs.unlinkSync(this.scratch.commit);
    }
    this.scratch.settle();
    for (const path of this.#madeFolders) folder.removeIfEmpty(path);
  }
}

/**
 * Like one of Node's own.
 * @param {string} code
 * @param {string} reason
 * @param {string} path
 */
function systemError(code, reason, path) {
  return Object.assign(new Error(`${code}: ${reason}, '${path}'`), { code, path });
}
