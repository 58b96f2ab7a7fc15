// One request to the hub, with its time limit, and its retries on the schedule of huggingface_hub 2.

import { IsotokError } from "../errors.js";
import { AbortController, fetch } from "../runtime/platform.js";
import {
  HUB_LONGEST_WAIT_SECONDS,
  HUB_RATE_LIMIT,
  HUB_RETRY_SECONDS,
  HUB_RETRY_STATUSES,
} from "../runtime/protocol.js";
import { readBody } from "./read.js";
import { growing } from "./starts.js";

const [PART, PAST_THE_END] = [206, 416];

/** @typedef {Error & {status?: number, headers?: Headers}} Failure With the answer, if one came. */

/**
 * A stretch of a file.
 * @typedef {object} Part
 * @property {number} at
 * @property {number} end
 * @property {NonNullable<Parameters<typeof readBody>[2]>["reader"]} reader
 */

/**
 * A slow download may take any time, as long as bytes keep coming. After a redirect, `fetch` passes
 * the token on to no other origin.
 * @param {string} url
 * @param {number} most
 * @param {object} options
 * @param {string} options.token
 * @param {number} options.timeout Milliseconds of silence.
 * @param {AbortSignal} options.signal
 * @param {import("./read.js").OnProgress} [options.onProgress]
 * @param {Part} [options.part]
 */
export async function request(url, most, { token, timeout, signal, onProgress, part }) {
  signal.throwIfAborted();
  const stall = new AbortController();
  const abort = () => stall.abort(signal.reason);
  const giveUp = () => stall.abort(new Error(`nothing arrived for ${timeout / 1000} seconds`));
  /** @type {Record<string, string>} */
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (part) headers.Range = `bytes=${part.at}-${part.end - 1}`;
  let timer = setTimeout(giveUp, timeout);
  signal.addEventListener("abort", abort);
  try {
    return await readBody(fetch(url, { headers, signal: stall.signal }), most, {
      reader: part?.reader,
      onProgress(loaded, total) {
        clearTimeout(timer);
        timer = setTimeout(giveUp, timeout);
        // How much of a file is wanted is known only at the end.
        onProgress?.((part?.at ?? 0) + loaded, part ? null : total);
      },
    });
  } catch (error) {
    if (part && /** @type {Failure} */ (error).status === PAST_THE_END) return new Uint8Array();
    throw error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}

/**
 * What `reader` takes of a file, through range requests. From a server that ignores the range, it
 * takes that out of the first answer.
 * @param {import("./starts.js").Reader} reader
 * @param {(part: Part) => Promise<Uint8Array<ArrayBuffer>>} ask Makes one request.
 */
export async function inRanges(reader, ask) {
  /** @type {Uint8Array<ArrayBuffer> | undefined} */
  let whole;
  /** @type {(at: number, end: number) => Promise<Uint8Array | undefined>} */
  const next = async (at, end) => {
    if (whole) return undefined;
    return ask({
      at,
      end,
      reader: async (first, { status, headers }) => {
        if (status !== PART) {
          whole = await reader(first);
          return new Uint8Array();
        }
        // A page sees this header only if the server allows it.
        if (headers.get("Content-Range")?.startsWith(`bytes ${at}-`) === false) {
          throw Object.assign(new Error("the server sent another part of the file"), { status });
        }
        return first(end - at);
      },
    });
  };
  const start = await reader(growing(next));
  return whole ?? start;
}

/**
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {boolean} wasReached The hub has answered before, so a lost connection is worth a retry.
 * @param {AbortSignal} signal
 */
export async function withRetries(attempt, wasReached, signal) {
  for (const usualWait of HUB_RETRY_SECONDS) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof IsotokError || signal.aborted) throw error;
      const { status, headers } = /** @type {Failure} */ (error);
      const isPassing = status ? HUB_RETRY_STATUSES.includes(status) : wasReached;
      const wait = wantedWait(status, headers) ?? usualWait;
      if (!isPassing || wait > HUB_LONGEST_WAIT_SECONDS) throw error;
      await sleep(wait, signal);
    }
  }
  return attempt();
}

/**
 * Ends early if `signal` aborts, so that no timer keeps a finished program alive.
 * @param {number} seconds
 * @param {AbortSignal} signal
 */
async function sleep(seconds, signal) {
  let stop = () => {};
  await new Promise((resolve) => {
    const timer = setTimeout(resolve, seconds * 1000);
    stop = () => resolve(clearTimeout(timer));
    signal.addEventListener("abort", stop);
  });
  signal.removeEventListener("abort", stop);
}

/**
 * One second more than the server asks for, since it rounds down.
 * @param {number} [status]
 * @param {Headers} [headers]
 */
function wantedWait(status, headers) {
  const limit = status === 429 ? headers?.get("RateLimit")?.match(HUB_RATE_LIMIT) : undefined;
  const seconds = limit?.[1] ?? headers?.get("Retry-After") ?? "";
  return /^\d+$/.test(seconds) ? Number(seconds) + 1 : undefined;
}
