// Lists and fetches a model's files on the Hugging Face hub.

import { InputError, VocabularyError } from "../errors.js";
import * as messages from "../runtime/messages.js";
import { HUB_NAME } from "../runtime/protocol.js";
import { checkedText } from "../runtime/values.js";
import { COMMIT, HubCache } from "./hub-cache.js";
import { Listing, offersOf } from "./offers.js";
import { download, environment, hasFileSystem, nodeModule } from "./read.js";

/** The hub's answer lists every file of a model. */
const LARGEST_ANSWER = 1 << 26;
const MOST_SILENT_SECONDS = 30;
const REFUSALS = [401, 403, 404];

/**
 * Whether a path stays inside the folder that it is joined to.
 * @param {unknown} path
 * @returns {path is string}
 */
function isInside(path) {
  return typeof path === "string" && path.split("/").every((part) => !/^\.{0,2}$|[\\:]/.test(part));
}

export class HubModel {
  #repo;
  #revision;
  #prefix;
  #endpoint;
  #cacheDir;
  #isOffline;
  /** @type {Record<string, string>} */
  #headers = {};

  /**
   * @param {string} repo
   * @param {import("../api/load.js").HubOptions} options
   */
  constructor(repo, { revision, subfolder, token, cacheDir, localFilesOnly, endpoint }) {
    if (!new RegExp(HUB_NAME).test(checkedText(repo, "repo"))) {
      throw new VocabularyError(messages.seemsLocal(repo));
    }
    const folder = checkedText(subfolder ?? "", "subfolder").replace(/^\.\/|\/$/g, "");
    if (folder && !isInside(folder)) throw new InputError(messages.badSubfolder());
    this.#revision = checkedText(revision ?? "main", "revision");
    if (!isInside(this.#revision)) throw new InputError("revision must be a branch, tag or commit");
    if ((cacheDir || localFilesOnly) && !hasFileSystem()) {
      throw new InputError("cacheDir and localFilesOnly need Node; a browser has its own cache");
    }
    const secret = checkedText((token ?? environment("HF_TOKEN")) || "", "token").trim();
    // `fetch` would quote such a token in its error.
    if (/[^!-~]/.test(secret)) throw new InputError("token must be printable ASCII");
    if (secret) this.#headers.Authorization = `Bearer ${secret}`;
    const address = endpoint ?? environment("HF_ENDPOINT") ?? "https://huggingface.co";
    this.#endpoint = String(address).replace(/\/$/, "");
    this.#repo = repo;
    this.#prefix = folder && `${folder}/`;
    this.#cacheDir = cacheDir;
    this.#isOffline =
      localFilesOnly || /^(1|on|yes|true)$/i.test(environment("HF_HUB_OFFLINE") ?? "");
  }

  /** The files on the hub, or those in the cache if the hub cannot be asked. */
  async listing() {
    const cache = hasFileSystem() ? await HubCache.open(this.#repo, this.#cacheDir) : undefined;
    let cause;
    try {
      if (!this.#isOffline) return this.#onHub(await this.#ask(), cache);
    } catch (error) {
      cause = /** @type {Error & {status?: number}} */ (error);
    }
    const commit = await cache?.commitOf(this.#revision);
    if (cache && commit) return this.#inCache(commit, cache);
    // "models/bert" could be either, so the hub is asked first.
    if (cache && (await nodeModule("fs")).existsSync(this.#repo)) {
      throw new VocabularyError(messages.seemsLocal(this.#repo), { cause });
    }
    if (!cause) throw new VocabularyError(messages.notCached("the files", this.#repo));
    throw this.#unreadable(this.#repo, cause);
  }

  /** @returns {Promise<{commit: string, paths: string[]}>} */
  async #ask() {
    const revision = encodeURIComponent(this.#revision);
    const url = `${this.#endpoint}/api/models/${this.#repo}/revision/${revision}`;
    const answer = await this.#download(url, LARGEST_ANSWER);
    const { sha, siblings } = JSON.parse(new TextDecoder().decode(answer));
    if (!COMMIT.test(sha) || !Array.isArray(siblings)) throw new Error("the answer lists no files");
    return { commit: sha, paths: siblings.map((file) => file?.rfilename).filter(isInside) };
  }

  /**
   * @param {{commit: string, paths: string[]}} model
   * @param {HubCache} [cache]
   */
  #onHub({ commit, paths }, cache) {
    const offers = paths
      .filter((path) => path.startsWith(this.#prefix))
      .map((path) => ({
        name: path.slice(this.#prefix.length),
        size: 0,
        read: (/** @type {number} */ most) => this.#read(commit, path, most, cache),
      }))
      .filter(({ name }) => Listing.mayHold(name));
    return new Listing(offers, this.#place(), async ({ known_names: known }) => {
      const absent = known.map((name) => this.#prefix + name).filter((it) => !paths.includes(it));
      await cache?.remember(this.#revision, commit, absent);
    });
  }

  /**
   * The cache may hold only some files. So the model itself must lack those that are missing.
   * @param {string} commit
   * @param {HubCache} cache
   */
  async #inCache(commit, cache) {
    const folder = cache.path(commit, this.#prefix);
    if (!cache.has(commit, this.#prefix)) {
      throw new VocabularyError(messages.noFilesOnHub(this.#place()));
    }
    return new Listing((await offersOf(folder)).offers, this.#place(), async ({ lacking }) => {
      const unsure = lacking.filter((name) => !cache.isAbsent(commit, this.#prefix + name));
      if (unsure.length)
        throw new VocabularyError(messages.notCached(unsure.join(", "), this.#repo));
    });
  }

  /**
   * @param {string} commit
   * @param {string} path
   * @param {number} most
   * @param {HubCache} [cache]
   */
  async #read(commit, path, most, cache) {
    const inUrl = path.split("/").map(encodeURIComponent).join("/");
    const url = `${this.#endpoint}/${this.#repo}/resolve/${commit}/${inUrl}`;
    try {
      if (cache?.has(commit, path)) return await cache.read(commit, path, most);
      const bytes = await this.#download(url, most);
      if (bytes.length <= most) await cache?.write(commit, path, bytes);
      return bytes;
    } catch (cause) {
      throw this.#unreadable(`${this.#repo}/${path}`, /** @type {Error} */ (cause));
    }
  }

  /**
   * A slow download may take any time, as long as bytes keep coming. After a redirect, `fetch`
   * passes the token on to no other origin.
   * @param {string} url
   * @param {number} most
   */
  async #download(url, most) {
    const stall = new AbortController();
    const giveUp = () =>
      stall.abort(new Error(`nothing arrived for ${MOST_SILENT_SECONDS} seconds`));
    let timer = setTimeout(giveUp, MOST_SILENT_SECONDS * 1000);
    try {
      return await download(url, most, { headers: this.#headers, signal: stall.signal }, () => {
        clearTimeout(timer);
        timer = setTimeout(giveUp, MOST_SILENT_SECONDS * 1000);
      });
    } finally {
      clearTimeout(timer);
    }
  }

  #place() {
    return `${this.#repo}/${this.#prefix}`.slice(0, -1);
  }

  /**
   * @param {string} place
   * @param {Error & {status?: number}} cause
   */
  #unreadable(place, cause) {
    const hint = REFUSALS.includes(cause.status ?? 0)
      ? "; check the name and the revision, and give a token if the model is private or gated"
      : "";
    return new VocabularyError(messages.unreadable(place, cause.message) + hint, { cause });
  }
}
