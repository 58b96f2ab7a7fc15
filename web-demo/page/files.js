// Takes the files that the user drops or picks. Only the worker reads them.

import { find } from "./dom.js";
import { notify } from "./notices.js";

/** @typedef {{files: File[], folder: string}} Choice `folder` is empty for loose files. */

/** @param {(choice: Choice) => void} open */
export function takeFiles(open) {
  for (const kind of ["files", "folder"]) {
    /** @type {HTMLInputElement} */
    const input = find(`#${kind}-input`);
    find(`#open-${kind}`).addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      const all = [...(input.files ?? [])];
      // A model's subfolders hold other tokenizers.
      const files = all.filter((file) => file.webkitRelativePath.split("/").length <= 2);
      if (all[0]) open({ files, folder: all[0].webkitRelativePath.split("/")[0] ?? "" });
      // Otherwise the same file could not be picked again after an edit.
      input.value = "";
    });
  }

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    const items = [...event.dataTransfer.items];
    const entries = items.map((item) => item.webkitGetAsEntry());
    const folder = entries.find((entry) => entry?.isDirectory)?.name ?? "";
    Promise.all(items.map(filesOfItem)).then(
      (files) => open({ files: files.flat(), folder }),
      () => notify("The browser could not read that folder."),
    );
  });
}

/**
 * A dropped file, or the files directly inside a dropped folder.
 * @param {DataTransferItem} item
 * @returns {Promise<File[]>}
 */
async function filesOfItem(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (!entry?.isDirectory) return file ? [file] : [];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  // A listing comes in parts, of which the last is empty.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const part = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (part.length === 0) return files;
    for (const child of /** @type {FileSystemFileEntry[]} */ (part.filter((one) => one.isFile))) {
      files.push(await new Promise((resolve, reject) => child.file(resolve, reject)));
    }
  }
}
