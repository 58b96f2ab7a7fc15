// One model's folder in the cache of huggingface_hub, so that Node and Python share downloads.

import { nodeModule, TextDecoder } from "../runtime/platform.js";
import {
  CLASS_FILES,
  HUB_COMMIT,
  HUB_STARTS_FOLDER,
  TEMPLATE_FOLDER,
} from "../runtime/protocol.js";
import { listing, reading } from "./offers.js";
import { keep, readFile } from "./read.js";

export const COMMIT = new RegExp(HUB_COMMIT);

/**
 * The names that a listing of the model's folder `prefix` would have.
 * @param {string} prefix
 * @param {string[]} paths
 */
export function namesUnder(prefix, paths) {
  return paths
    .filter((path) => path.startsWith(prefix))
    .map((path) => path.slice(prefix.length))
    .filter((name) => !name.replace(new RegExp(`^${TEMPLATE_FOLDER}/`), "").includes("/"));
}

export class HubCache {
  #fs;
  #paths;
  #folder;
  #prefix;

  /**
   * @param {string} root
   * @param {string} repo
   * @param {string} prefix The subfolder with a final slash, or nothing. Names are inside it.
   */
  static async open(root, repo, prefix) {
    const [fs, paths] = await Promise.all(["fs", "path"].map(nodeModule));
    return new HubCache(fs, paths, paths.join(root, `models--${repo.replace("/", "--")}`), prefix);
  }

  /**
   * @param {any} fs
   * @param {any} paths
   * @param {string} folder
   * @param {string} prefix
   */
  constructor(fs, paths, folder, prefix) {
    this.#fs = fs;
    this.#paths = paths;
    this.#folder = folder;
    this.#prefix = prefix;
  }

  /**
   * The commit that a revision last stood for, if the cache has files of it.
   * @param {string} revision
   * @returns {Promise<string | undefined>}
   */
  async commitOf(revision) {
    const ref = this.#inside("refs", revision);
    const commit = (await this.#fs.promises.readFile(ref, "utf8").catch(() => revision)).trim();
    const isCached = COMMIT.test(commit) && this.#fs.existsSync(this.#inside("snapshots", commit));
    return isCached ? commit : undefined;
  }

  /** @type {(commit: string, name: string) => string} */
  path = (commit, name) => this.#inside("snapshots", commit, this.#prefix, name);

  /** @type {(commit: string, name: string) => boolean} */
  has = (commit, name) => this.#fs.existsSync(this.path(commit, name));

  /** @type {(commit: string, name: string, most: number) => Promise<Uint8Array<ArrayBuffer>>} */
  read = (commit, name, most) =>
    reading(this.path(commit, name), readFile(this.path(commit, name), most));

  /** @type {(commit: string, name: string, bytes: Uint8Array) => Promise<void>} */
  write = (commit, name, bytes) => this.#store(this.path(commit, name), bytes);

  /**
   * As the core's `Cached` has it.
   * @param {string} commit
   * @param {number} most The largest file's size.
   */
  async knowledge(commit, most) {
    const namesIn = async (/** @type {string} */ folder) =>
      this.#fs.existsSync(folder) ? (await listing(folder)).map(({ name }) => name) : [];
    const present = await namesIn(this.path(commit, ""));
    const configs = [];
    for (const name of CLASS_FILES.filter((name) => present.includes(name))) {
      configs.push([name, new TextDecoder().decode(await this.read(commit, name, most))]);
    }
    const absent = await namesIn(this.#absence(commit, ""));
    return { present, absent, listed: await this.#listed(commit), configs };
  }

  /**
   * Notes what a later offline call needs to know.
   * @param {string} revision
   * @param {string} commit
   * @param {string[]} absent Names that the model lacks.
   */
  async remember(revision, commit, absent) {
    for (const note of absent.map((name) => this.#absence(commit, name))) {
      if (!this.#fs.existsSync(note)) await this.#store(note, "");
    }
    if (commit !== (await this.commitOf(revision))) {
      await this.#store(this.#inside("refs", revision), commit);
    }
  }

  /**
   * The path of what was read of one file when the revision was last asked for, or of the whole file.
   * @param {string} revision
   * @param {string} name
   * @returns {Promise<string | undefined>}
   */
  async startOf(revision, name) {
    const note = this.#starts("refs", revision, name);
    const noted = await this.#fs.promises.readFile(note, "utf8").catch(() => "");
    return [noted, revision, await this.commitOf(revision)]
      .filter((commit) => COMMIT.test(commit))
      .flatMap((commit) => [this.#starts("starts", commit, name), this.path(commit, name)])
      .find((path) => this.#fs.statSync(path, { throwIfNoEntry: false })?.isFile());
  }

  /**
   * The revision's own ref stays, since the model's other files may be of an earlier commit.
   * @param {string} revision
   * @param {string} commit
   * @param {string} name
   * @param {string | Uint8Array} start Its path, if the cache has it.
   */
  async rememberStart(revision, commit, name, start) {
    if (typeof start !== "string") await this.#store(this.#starts("starts", commit, name), start);
    await this.#store(this.#starts("refs", revision, name), commit);
  }

  /** @type {(kind: string, revision: string, name: string) => string} */
  #starts = (kind, revision, name) =>
    this.#inside(HUB_STARTS_FOLDER, kind, revision, this.#prefix, name);

  /**
   * `snapshot_download` of huggingface_hub 2 keeps a list of the model's files.
   * @param {string} commit
   */
  async #listed(commit) {
    try {
      const path = this.#inside("trees", `${commit}.json`);
      const tree = JSON.parse(await this.#fs.promises.readFile(path, "utf8"));
      return tree.format_version === 1 ? namesUnder(this.#prefix, Object.keys(tree.files)) : null;
    } catch {
      return null;
    }
  }

  /** @type {(...parts: string[]) => string} */
  #inside = (...parts) => this.#paths.join(this.#folder, ...parts);

  /** @type {(commit: string, name: string) => string} */
  #absence = (commit, name) => this.#inside(".no_exist", commit, this.#prefix, name);

  /** @type {(path: string, content: Uint8Array | string) => Promise<void>} */
  #store = (path, content) => keep(path, content, this.#folder);
}
