// Reads a model's name, or the address of any of its pages on the hub.

/**
 * @typedef {object} Address
 * @property {string} repo Such as "google-t5/t5-small".
 * @property {string} revision
 * @property {string} subfolder
 * @property {string} file In that folder, if the address is of one.
 */

const SITE = /^(?:https?:\/\/)?(?:www\.)?(?:huggingface|hf)\.co(?:\/|$)/i;
const REPO = /^(?!.*(?:--|\.\.))(?:\w[\w.-]*\/)?\w[\w.-]*$/;
const FILE_PAGES = ["blob", "resolve", "raw", "blame"];
const REVISION_PAGES = [...FILE_PAGES, "tree", "commit", "commits"];

/**
 * @param {string} typed
 * @returns {Address}
 */
export function readAddress(typed) {
  const [text] = typed
    .trim()
    .replace(/^hf:\/*/, "")
    .split(/[?#]/);
  const isPage = SITE.test(text);
  if (!isPage && text.includes("://"))
    throw new Error("This page fetches only from huggingface.co.");
  const parts = text.replace(SITE, "").split("/").filter(Boolean).map(unescaped);
  if (isPage && ["datasets", "spaces"].includes(parts[0])) {
    throw new Error("This is the address of a data set or a Space, and not of a model.");
  }
  // The oldest models, such as gpt2, have no organisation.
  const hasOwner = !(parts.length > 2 && REVISION_PAGES.includes(parts[1]));
  const repo = parts.splice(0, hasOwner ? 2 : 1).join("/");
  if (!REPO.test(repo)) throw new Error("A model’s name looks like google-t5/t5-small.");
  const page = parts.length > 1 && REVISION_PAGES.includes(parts[0]) ? parts.shift() : undefined;
  // A pull request's revision is refs/pr/1.
  const revision = page ? parts.splice(0, parts[0] === "refs" ? 3 : 1).join("/") : "main";
  // Another page of the model, such as its discussions.
  if (isPage && !page) return { repo, revision, subfolder: "", file: "" };
  const isFile = page ? FILE_PAGES.includes(page) : /\.(?:gguf|json)$/.test(parts.at(-1) ?? "");
  const file = (isFile && parts.pop()) || "";
  return { repo, revision, subfolder: parts.join("/"), file };
}

/**
 * The shortest text that `readAddress` reads as this address.
 * @param {Address} address
 */
export function writeAddress({ repo, revision, subfolder, file }) {
  const isShort = revision === "main" && !file && (!subfolder || repo.includes("/"));
  const page = isShort ? [] : [file ? "blob" : "tree", revision];
  const rest = [...page, ...subfolder.split("/"), file].filter(Boolean);
  return [repo, ...rest.map(encodeURIComponent)].join("/");
}

/** @param {string} part */
function unescaped(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    // A lone percent sign.
    return part;
  }
}
