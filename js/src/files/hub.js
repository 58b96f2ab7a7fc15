// Lists and fetches a model's files on the Hugging Face hub.

import { InputError, IsotokError, VocabularyError } from "../errors.js";
import * as messages from "../runtime/messages.js";
import { nodeModule, TextDecoder } from "../runtime/platform.js";
import { HUB_NAME } from "../runtime/protocol.js";
import { checkedText, shortened } from "../runtime/values.js";
import { sureToBeRead } from "./ahead.js";
import { COMMIT, HubCache, namesUnder } from "./hub-cache.js";
import { inRanges, request, withRetries } from "./hub-requests.js";
import { cacheRoot, endpointOf, isOffline, timeoutMilliseconds, tokenOf } from "./hub-settings.js";
import { Listing, listing } from "./offers.js";
import { hasFileSystem } from "./read.js";
import { inBackground, Transfer } from "./transfer.js";

/** The hub's answer lists every file of a model. */
const LARGEST_ANSWER = 1 << 26;
const REFUSALS = [401, 403, 404];

/** @typedef {import("./hub-requests.js").Failure} Failure */
/** @typedef {VocabularyError & {cause: Failure}} RequestError */

/**
 * Whether a path stays inside the folder that it is joined to.
 * @param {unknown} path
 * @returns {path is string}
 */
function isInside(path) {
  return typeof path === "string" && path.split("/").every((part) => !/^\.{0,2}$|[\\:]/.test(part));
}

/** @param {string} path */
function baseName(path) {
  return path.replace(/.*\//, "");
}

export class HubModel {
  #repo;
  #revision;
  #prefix;
  #options;
  /** @type {HubCache | undefined} */
  #cache;
  /** Retries are for when the cache cannot stand in. */
  #isPatient = true;
  /** @type {Set<unknown>} The errors of the requests that failed, each with a `Failure` as its cause. */
  #failures = new Set();
  #transfer;

  /**
   * @param {string} repo
   * @param {import("../api/load.js").HubOptions} options
   * @param {Transfer} [transfer]
   */
  constructor(repo, options, transfer = new Transfer()) {
    const { revision, subfolder, cacheDir, localFilesOnly } = options;
    if (!new RegExp(HUB_NAME).test(checkedText(repo, "repo"))) {
      throw seemsLocal(repo);
    }
    // In the cache, "a--b" would be the model "a/b".
    if (/--|\.\./.test(repo)) throw new InputError(`a model's name has no "--" or ".."`);
    const folder = checkedText(subfolder ?? "", "subfolder").replace(/^\.\/|\/$/g, "");
    if (folder && !isInside(folder)) throw new InputError(messages.badSubfolder());
    this.#revision = checkedText(revision ?? "main", "revision");
    if (!isInside(this.#revision)) throw new InputError(messages.badRevision());
    if ((cacheDir || localFilesOnly) && !hasFileSystem()) {
      throw new InputError("cacheDir and localFilesOnly need Node; a browser has its own cache");
    }
    this.#repo = repo;
    this.#prefix = folder && `${folder}/`;
    this.#options = options;
    this.#transfer = transfer;
  }

  /**
   * Calls `load` with the files on the hub, or with those in the cache if the hub does not give them.
   * @template T
   * @param {(files: Listing) => Promise<T>} load
   * @param {import("./names.js").Ask} ask
   * @param {number} most The largest file's size.
   * @param {boolean} prefersJson
   */
  async read(load, ask, most, prefersJson) {
    await this.#openCache();
    return this.#newest(await this.#inCache(ask, most, prefersJson), load, async () => {
      const { commit, files } = await this.onHub();
      const names = files.offers.map(({ name }) => name);
      const sure = sureToBeRead(names, true);
      const started = files.offers.map((offer) => {
        const bytes = sure.includes(offer.name) && inBackground(offer.read(most));
        return bytes ? { ...offer, read: () => bytes } : offer;
      });
      const known = await ask({ known: names });
      if (!known.length) throw new VocabularyError(messages.noFilesOnHub(this.#place()));
      const offers = started.filter(({ name }) => known.includes(name));
      const result = await load(new Listing(offers, files.folder));
      // The revision's ref moves last, so a failure leaves the cache at the earlier commit.
      await this.#cache?.remember(this.#revision, commit, await ask({ absent: known }));
      return result;
    });
  }

  /**
   * One file by its name, as `load` takes it. Of a GGUF file, it is just the start.
   * @param {string} name
   * @param {number} most The largest file's size.
   * @param {import("./starts.js").Reader} reader
   */
  async file(name, most, reader) {
    if (!isInside(checkedText(name, "file"))) throw new InputError(messages.badFile());
    await this.#openCache();
    const named = async (/** @type {string | Uint8Array} */ file) => ({ [baseName(name)]: file });
    return this.#newest(await this.#cache?.startOf(this.#revision, name), named, async () => {
      const { commit, token } = await this.#onHubNow();
      const cached = await this.#cache?.startOf(commit, name);
      const start =
        cached ?? (await this.#fetch(commit, name, most, token, reader, baseName(name)));
      await this.#cache?.rememberStart(this.#revision, commit, name, start);
      return named(start);
    });
  }

  async #openCache() {
    if (!hasFileSystem()) return;
    this.#cache = await HubCache.open(
      await cacheRoot(this.#options.cacheDir),
      this.#repo,
      this.#prefix,
    );
  }

  /**
   * What `download` gives, or else what `use` makes of the cache's files.
   * @template Cached, T
   * @param {Cached | Error | undefined} cached
   * @param {(cached: Cached) => Promise<T>} use
   * @param {() => Promise<T>} download
   */
  async #newest(cached, use, download) {
    this.#isPatient = !cached || cached instanceof Error;
    /** @type {RequestError | undefined} */
    let failed;
    if (!this.#options.localFilesOnly && !isOffline()) {
      try {
        return await download();
      } catch (error) {
        if (!this.#failures.has(error)) throw error;
        failed = /** @type {RequestError} */ (error);
        if (failed.cause.headers?.get("X-Error-Code") === "RevisionNotFound") throw error;
      }
    }
    if (cached && !(cached instanceof Error)) return use(cached);
    throw await this.#withoutFiles(failed, cached instanceof Error ? cached : undefined);
  }

  /** The files are downloaded as they are read. */
  async onHub() {
    const { commit, paths, token } = await this.#onHubNow();
    /** @type {import("./offers.js").Offer[]} */
    const offers = namesUnder(this.#prefix, paths).map((name) => ({
      name,
      size: 0,
      read: (most, reader) => this.#fetch(commit, name, most, token, reader),
    }));
    return { commit, files: new Listing(offers, this.#place()) };
  }

  /** The revision's commit, and the paths of its files. */
  async #onHubNow() {
    const token = await tokenOf(this.#options.token);
    const revision = encodeURIComponent(this.#revision);
    const url = `${endpointOf(this.#options.endpoint)}/api/models/${this.#repo}/revision/${revision}`;
    const timeout = timeoutMilliseconds("HF_HUB_ETAG_TIMEOUT");
    const { commit, paths } = await this.#attempt(this.#repo, false, async () => {
      const { signal } = this.#transfer;
      const answer = await request(url, LARGEST_ANSWER, { token, timeout, signal });
      const { sha, siblings } = JSON.parse(new TextDecoder().decode(answer));
      if (!COMMIT.test(sha) || !Array.isArray(siblings)) {
        throw new Error("the answer lists no files");
      }
      return { commit: sha, paths: siblings.map((file) => file?.rfilename).filter(isInside) };
    });
    return { commit, paths, token };
  }

  /**
   * The cached files if they are sure to give the model's ids, or else the error for an offline call.
   * @param {import("./names.js").Ask} ask
   * @param {number} most
   * @param {boolean} prefersJson
   */
  async #inCache(ask, most, prefersJson) {
    const commit = await this.#cache?.commitOf(this.#revision);
    if (!this.#cache || !commit) return undefined;
    const folder = this.#cache.path(commit, "");
    const hasFolder = this.#cache.has(commit, "");
    try {
      const knowledge = await this.#cache.knowledge(commit, most);
      const lacking = await ask({ lacking: { ...knowledge, prefers_json: prefersJson } });
      if (lacking.length) {
        const cure = !knowledge.listed && hasFolder ? messages.loadAsItIs(folder) : "";
        return new VocabularyError(messages.notCached(lacking.join(", "), this.#repo) + cure);
      }
    } catch (error) {
      if (error instanceof IsotokError) return error;
      throw error;
    }
    if (!hasFolder) return new VocabularyError(messages.noFilesOnHub(this.#place()));
    return new Listing(await listing(folder), this.#place());
  }

  /**
   * @param {RequestError | undefined} error
   * @param {Error} [ofCache] Why the cache's files will not do, if it has any.
   */
  async #withoutFiles(error, ofCache) {
    const cause = error?.cause;
    // "models/bert" could be either, so the hub is asked first.
    if (!ofCache && this.#cache && (await nodeModule("fs")).existsSync(this.#repo)) {
      return seemsLocal(this.#repo, { cause });
    }
    // With an answer from the hub, the cure lies there.
    if (error && (cause?.status || !ofCache)) return error;
    return ofCache ?? new VocabularyError(messages.notCached("the files", this.#repo));
  }

  /**
   * @param {string} commit
   * @param {string} name
   * @param {number} most
   * @param {string} token
   * @param {import("./starts.js").Reader} [reader]
   * @param {string} [shown] The file's name for `onProgress`.
   */
  async #fetch(commit, name, most, token, reader, shown = name) {
    const [cache, path] = [this.#cache, this.#prefix + name];
    if (!reader && cache?.has(commit, name)) return cache.read(commit, name, most);
    const inUrl = path.split("/").map(encodeURIComponent).join("/");
    const url = `${endpointOf(this.#options.endpoint)}/${this.#repo}/resolve/${commit}/${inUrl}`;
    const timeout = timeoutMilliseconds("HF_HUB_DOWNLOAD_TIMEOUT");
    const place = `${this.#repo}/${path}`;
    const { signal } = this.#transfer;
    const onProgress = this.#transfer.report.bind(this.#transfer, shown);
    const ask = (/** @type {import("./hub-requests.js").Part | undefined} */ part) =>
      this.#attempt(place, true, () =>
        request(url, most, { token, timeout, signal, onProgress, part }),
      );
    if (reader) return inRanges(reader, ask);
    const bytes = await ask(undefined);
    if (bytes.length <= most) await cache?.write(commit, name, bytes);
    return bytes;
  }

  /**
   * @template T
   * @param {string} place
   * @param {boolean} wasReached As in `withRetries`.
   * @param {() => Promise<T>} attempt
   */
  async #attempt(place, wasReached, attempt) {
    const { signal } = this.#transfer;
    try {
      return await (this.#isPatient ? withRetries(attempt, wasReached, signal) : attempt());
    } catch (thrown) {
      if (thrown instanceof IsotokError || signal.aborted) throw thrown;
      const cause = /** @type {Failure} */ (thrown);
      const hint = REFUSALS.includes(cause.status ?? 0)
        ? "; check the name and the revision, and give a token if the model is private or gated"
        : "";
      const message = messages.unreadable(place, cause.message) + hint;
      const error = new VocabularyError(message, { cause });
      error.code = hint && "give_token";
      this.#failures.add(error);
      throw error;
    }
  }

  #place() {
    return `${this.#repo}/${this.#prefix}`.slice(0, -1);
  }
}

/**
 * @param {string} repo
 * @param {ErrorOptions} [options]
 */
function seemsLocal(repo, options) {
  const error = new VocabularyError(messages.seemsLocal(shortened(repo)), options);
  return Object.assign(error, { code: "use_load" });
}
