// The environment variables and the token file of huggingface_hub, read as its constants.py and
// utils/_auth.py read them. An empty variable counts as not set.

import { InputError } from "../errors.js";
import { nodeModule } from "../runtime/platform.js";
import { checkedText } from "../runtime/values.js";
import { environment, hasFileSystem } from "./read.js";

const USUAL_TIMEOUT_SECONDS = 30;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** @param {string | undefined} value */
function isTrue(value) {
  return /^(1|on|yes|true)$/i.test(value ?? "");
}

export function isOffline() {
  return isTrue(environment("HF_HUB_OFFLINE") ?? environment("TRANSFORMERS_OFFLINE"));
}

/** @param {import("../api/load.js").HubOptions["endpoint"]} [given] */
export function endpointOf(given) {
  return String(given ?? environment("HF_ENDPOINT") ?? "https://huggingface.co").replace(
    /\/+$/,
    "",
  );
}

/** @param {string} variable One that gives whole seconds. */
export function timeoutMilliseconds(variable) {
  const seconds = Number(environment(variable));
  return Math.min(1000 * (seconds > 0 ? seconds : USUAL_TIMEOUT_SECONDS), LONGEST_TIMER);
}

/** @param {string} [given] */
export async function cacheRoot(given) {
  if (given) return withHome(given);
  const named = environment("HF_HUB_CACHE") ?? environment("HUGGINGFACE_HUB_CACHE");
  return expanded(named ?? `${await hubHome()}/hub`);
}

/**
 * The token to send, or an empty string.
 * @param {string | boolean} [given] True insists on the user's own token, and false forbids it.
 */
export async function tokenOf(given) {
  const isImplicit = given === undefined || given === null;
  const wantsOwn = isImplicit
    ? !isTrue(environment("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
    : given === true;
  const token = wantsOwn ? await ownToken() : checkedText(given || "", "token").trim();
  if (given === true && !token) {
    throw new InputError("token is true, but there is none; set HF_TOKEN, or run hf auth login");
  }
  // `fetch` would quote such a token in its error.
  if (/[^!-~]/.test(token)) throw new InputError("token must be printable ASCII");
  return token;
}

async function ownToken() {
  const cleaned = (text = "") => text.replace(/[\r\n]/g, "").trim();
  const token = cleaned(environment("HF_TOKEN") ?? environment("HUGGING_FACE_HUB_TOKEN"));
  if (token || !hasFileSystem()) return token;
  const path = await expanded(environment("HF_TOKEN_PATH") ?? `${await hubHome()}/token`);
  // A public model needs no token, and the refusal of another one asks for it.
  return cleaned(await (await nodeModule("fs/promises")).readFile(path, "utf8").catch(() => ""));
}

function hubHome() {
  const caches = environment("XDG_CACHE_HOME") ?? "~/.cache";
  return expanded(environment("HF_HOME") ?? `${caches}/huggingface`);
}

/**
 * As Python's `expanduser` and then `expandvars`. A variable that is not set stays as it is written.
 * @param {string} path
 */
async function expanded(path) {
  const { env, platform } = Reflect.get(globalThis, "process");
  const variable =
    platform === "win32" ? /\$(\w+)|\$\{([^}]*)\}|%([^%]+)%/g : /\$(\w+)|\$\{([^}]*)\}/g;
  return (await withHome(path)).replace(variable, (written, ...groups) => {
    const name = groups.find((group) => group !== undefined);
    return Object.hasOwn(env, name) ? String(env[name]) : written;
  });
}

/** @param {string} path */
async function withHome(path) {
  const [start, user] = path.match(/^~([^/\\]*)/) ?? [];
  if (!start) return path;
  const os = await nodeModule("os");
  if (user && user !== os.userInfo().username) {
    throw new InputError(`Node cannot look up ${start} in ${path}; write the path in full`);
  }
  return (user ? os.userInfo().homedir : os.homedir()) + path.slice(start.length);
}
