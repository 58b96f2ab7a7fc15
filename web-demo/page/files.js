// Takes the files that the user drops or picks. Only the worker reads them.

import { find } from "./dom.js";
import { notify } from "./notices.js";

/**
 * A model's loose files, or its folder with the files in it and in its subfolders, by path.
 * @typedef {{files: File[]} | {folder: string, tree: Map<string, File[]>}} Choice
 */

export const LINKS_HINT =
  "Browsers hide the symbolic links in a folder, and a snapshot in Hugging Face’s cache holds " +
  "only links. For such a folder, press Open files and select all the files in it.";
// The hub's cache has snapshots/REVISION/tokenizer.
const DEEPEST = 3;
// A dropped folder may hold a data set, and listing it costs a call for each file.
const MOST_FILES_TO_DESCEND = 2000;

/** @type {((choice: Choice) => void) | undefined} Takes the next pick, in place of the page. */
let receiver;

/**
 * Shows the browser's dialog.
 * @param {"files" | "folder"} kind
 * @param {(choice: Choice) => void} [receive] Without it, the pick is opened as a drop is.
 */
export function pick(kind, receive) {
  receiver = receive;
  find(`#${kind}-input`).click();
}

/**
 * @param {(choice: Choice) => void} open Called for each model.
 * @param {(reason: string) => void} refuse
 */
export function takeFiles(open, refuse) {
  for (const kind of /** @type {const} */ (["files", "folder"])) {
    /** @type {HTMLInputElement} */
    const input = find(`#${kind}-input`);
    find(`#open-${kind}`).addEventListener("click", () => pick(kind));
    input.addEventListener("change", () => {
      const files = [...(input.files ?? [])];
      for (const choice of kind === "folder" ? [pickedFolder(files)] : loose(files)) {
        (receiver ?? open)(choice);
      }
      receiver = undefined;
      // Otherwise the same file could not be picked again after an edit.
      input.value = "";
    });
  }

  // A browser may report a folder in which it lists nothing as if the user had cancelled.
  find("#folder-input").addEventListener("cancel", () =>
    notify(`Nothing was opened. ${LINKS_HINT}`),
  );

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    const { dataTransfer } = event;
    if (!dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    dropped(dataTransfer).then(
      (choices) => choices.forEach(open),
      () => refuse("The browser could not read that folder."),
    );
  });
}

/**
 * Each GGUF file is a whole model. Any other files make one together.
 * @param {File[]} files
 * @returns {Choice[]}
 */
function loose(files) {
  const models = files.filter(({ name }) => name.endsWith(".gguf"));
  const rest = files.filter((file) => !models.includes(file));
  const groups = models.length > 1 ? [...models.map((file) => [file]), rest] : [files];
  return groups.filter((group) => group.length > 0).map((group) => ({ files: group }));
}

/** @param {File[]} files */
function pickedFolder(files) {
  const tree = Map.groupBy(files, (file) => file.webkitRelativePath.replace(/\/[^/]*$/, ""));
  for (const path of tree.keys()) if (!isSearched(path)) tree.delete(path);
  // A browser that lists no file does not tell the folder's name.
  return { folder: files[0]?.webkitRelativePath.split("/")[0] ?? "The folder", tree };
}

/** @param {string} path */
function isSearched(path) {
  const below = path.split("/").slice(1);
  return below.length <= DEEPEST && !below.some((name) => name.startsWith("."));
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Choice[]>}
 */
async function dropped({ items, files }) {
  const entries = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => item.webkitGetAsEntry());
  const beside = loose([...files].filter((_, place) => !entries[place]?.isDirectory));
  const folders = entries.flatMap((entry) => (entry?.isDirectory ? [droppedFolder(entry)] : []));
  return [...(await Promise.all(folders)), ...beside];
}

/** @param {FileSystemEntry} top */
async function droppedFolder(top) {
  const tree = new Map();
  const queue = [{ path: top.name, folder: top }];
  let count = 0;
  for (const { path, folder } of queue) {
    const children = await listing(/** @type {FileSystemDirectoryEntry} */ (folder));
    count += children.length;
    if (folder !== top && count > MOST_FILES_TO_DESCEND) break;
    const inside = /** @type {FileSystemFileEntry[]} */ (children.filter(({ isFile }) => isFile));
    tree.set(path, await Promise.all(inside.map(fileOf)));
    for (const child of children) {
      const below = `${path}/${child.name}`;
      if (child.isDirectory && isSearched(below)) queue.push({ path: below, folder: child });
    }
  }
  return { folder: top.name, tree };
}

/** @param {FileSystemDirectoryEntry} folder */
async function listing(folder) {
  const reader = folder.createReader();
  const entries = [];
  // A listing comes in parts, of which the last is empty.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const part = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (part.length === 0) return entries;
    entries.push(...part);
  }
}

/**
 * @param {FileSystemFileEntry} entry
 * @returns {Promise<File>}
 */
function fileOf(entry) {
  return new Promise((resolve, reject) => entry.file(resolve, reject));
}
