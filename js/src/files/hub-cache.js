// One model's folder in the cache of huggingface_hub, so that Node and Python share downloads.

import { environment, keep, nodeModule, readFile } from "./read.js";

export const COMMIT = /^[0-9a-f]{40}$/;

export class HubCache {
  #fs;
  #paths;
  #folder;

  /**
   * @param {string} repo
   * @param {string} [root]
   */
  static async open(repo, root) {
    const [fs, paths, os] = await Promise.all(["fs", "path", "os"].map(nodeModule));
    const caches = environment("XDG_CACHE_HOME") ?? paths.join(os.homedir(), ".cache");
    const home = environment("HF_HOME") ?? paths.join(caches, "huggingface");
    const hub = root ?? environment("HF_HUB_CACHE") ?? paths.join(home, "hub");
    return new HubCache(fs, paths, paths.join(hub, `models--${repo.replace("/", "--")}`));
  }

  /**
   * @param {any} fs
   * @param {any} paths
   * @param {string} folder
   */
  constructor(fs, paths, folder) {
    this.#fs = fs;
    this.#paths = paths;
    this.#folder = folder;
  }

  /**
   * The commit that a revision last stood for, if the cache has files of it.
   * @param {string} revision
   * @returns {Promise<string | undefined>}
   */
  async commitOf(revision) {
    const ref = this.#paths.join(this.#folder, "refs", revision);
    const commit = await this.#fs.promises.readFile(ref, "utf8").catch(() => revision);
    return COMMIT.test(commit) && this.has(commit, "") ? commit : undefined;
  }

  /** @type {(commit: string, file: string) => string} */
  path = (commit, file) => this.#paths.join(this.#folder, "snapshots", commit, file);

  /** @type {(commit: string, file: string) => boolean} */
  has = (commit, file) => this.#fs.existsSync(this.path(commit, file));

  /** @type {(commit: string, file: string) => boolean} Whether the hub had no such file. */
  isAbsent = (commit, file) => this.#fs.existsSync(this.#absence(commit, file));

  /** @type {(commit: string, file: string, most: number) => Promise<Uint8Array>} */
  read = (commit, file, most) => readFile(this.path(commit, file), most);

  /** @type {(commit: string, file: string, bytes: Uint8Array) => Promise<void>} */
  write = (commit, file, bytes) => this.#store(this.path(commit, file), bytes);

  /**
   * Notes what a later offline call needs to know.
   * @param {string} revision
   * @param {string} commit
   * @param {string[]} absent Names that the model lacks. Patterns are left out.
   */
  async remember(revision, commit, absent) {
    for (const file of absent) {
      if (file.includes("*") || this.isAbsent(commit, file)) continue;
      await this.#store(this.#absence(commit, file), "");
    }
    if (commit !== (await this.commitOf(revision))) {
      await this.#store(this.#paths.join(this.#folder, "refs", revision), commit);
    }
  }

  /**
   * @param {string} commit
   * @param {string} file
   */
  #absence(commit, file) {
    return this.#paths.join(this.#folder, ".no_exist", commit, file);
  }

  /** @type {(path: string, content: Uint8Array | string) => Promise<void>} */
  #store = (path, content) => keep(path, content, this.#folder);
}
