// One request to the hub, with its time limit, and its retries on the schedule of huggingface_hub 2.

import {
  HUB_LONGEST_WAIT_SECONDS,
  HUB_RATE_LIMIT,
  HUB_RETRY_SECONDS,
  HUB_RETRY_STATUSES,
} from "../runtime/protocol.js";
import { download } from "./read.js";

/** @typedef {Error & {status?: number, headers?: Headers}} Failure With the answer, if one came. */

/**
 * A slow download may take any time, as long as bytes keep coming. After a redirect, `fetch` passes
 * the token on to no other origin.
 * @param {string} url
 * @param {number} most
 * @param {string} token
 * @param {number} timeout Milliseconds of silence.
 */
export async function request(url, most, token, timeout) {
  const stall = new AbortController();
  const giveUp = () => stall.abort(new Error(`nothing arrived for ${timeout / 1000} seconds`));
  /** @type {Record<string, string>} */
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  let timer = setTimeout(giveUp, timeout);
  try {
    return await download(url, most, { headers, signal: stall.signal }, () => {
      clearTimeout(timer);
      timer = setTimeout(giveUp, timeout);
    });
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {boolean} wasReached The hub has answered before, so a lost connection is worth a retry.
 */
export async function withRetries(attempt, wasReached) {
  for (const usualWait of HUB_RETRY_SECONDS) {
    try {
      return await attempt();
    } catch (error) {
      const { status, headers } = /** @type {Failure} */ (error);
      const isPassing = status ? HUB_RETRY_STATUSES.includes(status) : wasReached;
      const wait = wantedWait(status, headers) ?? usualWait;
      if (!isPassing || wait > HUB_LONGEST_WAIT_SECONDS) throw error;
      await new Promise((resolve) => setTimeout(resolve, wait * 1000));
    }
  }
  return attempt();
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
