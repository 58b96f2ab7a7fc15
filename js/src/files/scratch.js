// A save's scratch folder, which is both its lock and its journal. docs/saving.md has the layout.
//
// Python's _files/scratch.py follows the same steps, so either host waits for the other and finishes
// its work. Each of a save's moves starts or ends in its scratch folder. So whoever renames that
// folder has stopped the save for good, even if it was wrong to think that its process had ended.

import { nodeModule } from "../runtime/platform.js";
import {
  ASIDE_SUFFIX,
  LONGEST_SAVE_SECONDS,
  SAVES_FOLDER,
  SCRATCH_NAME,
} from "../runtime/protocol.js";

const PAUSE_MILLISECONDS = 20;

/** Of a random length, so that two saves that met do not meet again. */
export function pause() {
  return new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS * Math.random()));
}

/** A folder that is saved to. Its steps are synchronous, so no other code runs between two moves. */
export class SavedFolder {
  /** @param {string} path */
  static async open(path) {
    const [fs, paths, os, hashes] = await Promise.all(
      ["fs", "path", "os", "crypto"].map(nodeModule),
    );
    const machine = () =>
      hashes.createHash("sha256").update(os.hostname()).digest("hex").slice(0, 8);
    return new SavedFolder(path, machine, fs, paths);
  }

  /**
   * @param {string} path
   * @param {() => string} machine A hash of the host's name. Deno asks the user before it tells that.
   * @param {any} fs
   * @param {any} paths
   */
  constructor(path, machine, fs, paths) {
    this.path = path;
    this.machine = machine;
    this.fs = fs;
    this.paths = paths;
    this.saves = this.file(SAVES_FOLDER);
  }

  /** @type {(name: string) => string} */
  file = (name) => this.paths.join(this.path, name);

  /** @type {(path: string) => boolean} A link counts, wherever it leads. */
  has = (path) => Boolean(this.statusOf(path));

  /** @param {string} path */
  statusOf(path) {
    return ignoring(["ENOENT", "ENOTDIR"], () => this.fs.lstatSync(path));
  }

  /** A name for this process. Nothing is made yet. */
  freshScratch() {
    const random = crypto.randomUUID().replaceAll("-", "").slice(-16);
    return new Scratch(
      this,
      `${this.machine()}-${Reflect.get(globalThis, "process").pid}-${random}`,
    );
  }

  scratches() {
    return this.#entries(this.saves)
      .filter((entry) => new RegExp(SCRATCH_NAME).test(entry.name) && entry.isDirectory())
      .map((entry) => new Scratch(this, entry.name));
  }

  /**
   * The files in a scratch folder's `old` or `new`. Only chat templates lie deeper. The folder may
   * be a stranger's, so links are not followed, and nothing else is moved into a subfolder, which
   * might be a link too.
   * @param {string} part
   * @returns {string[]}
   */
  namesIn(part) {
    const templatesIn = (/** @type {string} */ name) =>
      this.#entries(this.paths.join(part, name))
        .filter((file) => file.name.endsWith(".jinja"))
        .map((file) => `${name}/${file.name}`);
    return this.#entries(part)
      .flatMap((entry) => (entry.isDirectory() ? templatesIn(entry.name) : entry.name))
      .sort();
  }

  /** @param {string} path Its parent must exist. */
  makeFolder(path) {
    ignoring(["EEXIST"], () => this.fs.mkdirSync(path));
  }

  /**
   * @param {string} source
   * @param {string} target
   */
  move(source, target) {
    this.makeFolder(this.paths.dirname(target));
    this.fs.renameSync(source, target);
  }

  /**
   * The first free one of NAME, NAME.old, NAME.old.2, NAME.old.3 and so on.
   * @param {string} name
   */
  unused(name) {
    let path = this.file(name);
    for (let number = 1; this.has(path); number++) {
      path = this.file(name + ASIDE_SUFFIX + (number > 1 ? `.${number}` : ""));
    }
    return path;
  }

  /** @param {string} path */
  removeIfEmpty(path) {
    try {
      this.fs.rmdirSync(path);
    } catch {
      // Someone else needs it.
    }
  }

  /**
   * @param {string} path
   * @returns {{name: string, isDirectory: () => boolean}[]}
   */
  #entries(path) {
    if (!this.statusOf(path)?.isDirectory()) return [];
    return ignoring(["ENOENT"], () => this.fs.readdirSync(path, { withFileTypes: true })) ?? [];
  }
}

export class Scratch {
  #folder;

  /**
   * @param {SavedFolder} folder
   * @param {string} name
   */
  constructor(folder, name) {
    this.#folder = folder;
    this.name = name;
    this.path = folder.paths.join(folder.saves, name);
    this.old = folder.paths.join(this.path, "old");
    this.new = folder.paths.join(this.path, "new");
    /** Exists once all the old files are out. It names those that are not to be kept. */
    this.commit = folder.paths.join(this.path, "commit");
  }

  /** The folder is whole when the files in this one have been moved into it. */
  pending() {
    return this.#folder.statusOf(this.commit)?.isFile() ? this.new : this.old;
  }

  /** @param {Map<string, number>} firstSeen Kept by the one who waits, since clocks may differ. */
  isAbandoned(firstSeen) {
    const since = firstSeen.get(this.name) ?? performance.now();
    firstSeen.set(this.name, since);
    if (performance.now() - since > LONGEST_SAVE_SECONDS * 1000) return true;
    const [machine, id] = this.name.split("-");
    return machine === this.#folder.machine() && hasEnded(Number(id));
  }

  /** Undoes the save, or finishes it if it is committed. This can be cut short, and redone. */
  settle() {
    const folder = this.#folder;
    const { fs, paths } = folder;
    const pending = this.pending();
    for (const name of folder.namesIn(pending)) {
      folder.move(paths.join(pending, name), folder.unused(name));
    }
    const kept = folder.namesIn(this.old);
    const dropped = kept.length ? fs.readFileSync(this.commit, "utf8").split("\0") : [];
    for (const name of kept.filter((name) => !dropped.includes(name))) {
      folder.move(paths.join(this.old, name), folder.unused(name + ASIDE_SUFFIX));
    }
    // Without the commit, any old files that are left would count as pending.
    for (const path of [this.old, this.path]) {
      if (folder.has(path)) fs.rmSync(path, { recursive: true });
    }
    folder.removeIfEmpty(folder.saves);
  }
}

/**
 * What `step` gives, or undefined if it fails with one of these codes.
 * @template T
 * @param {string[]} codes
 * @param {() => T} step
 */
export function ignoring(codes, step) {
  try {
    return step();
  } catch (error) {
    if (codes.includes(Reflect.get(Object(error), "code"))) return undefined;
    throw error;
  }
}

/** @param {number} id */
function hasEnded(id) {
  try {
    return !Reflect.get(globalThis, "process").kill(id, 0);
  } catch (error) {
    return Reflect.get(Object(error), "code") === "ESRCH";
  }
}
