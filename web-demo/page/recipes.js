// Whether an open model is the one that a link or a reload asked for.

import { originalName } from "./file-names.js";

/** @typedef {import("./link.js").Recipe} Recipe */
/** @typedef {Pick<Recipe, "files" | "hub" | "fingerprint">} Files */

/**
 * Whether these are the recipe's files. Without a fingerprint, only their names can tell.
 * @param {Recipe} wanted
 * @param {Files} opened
 */
export function hasFilesOf(wanted, opened) {
  if (wanted.fingerprint) return wanted.fingerprint === opened.fingerprint;
  if (wanted.hub) return wanted.hub === opened.hub;
  return wanted.files.every((name) => opened.files.map(originalName).includes(originalName(name)));
}

/**
 * Whether they may be a part of the recipe's files, or a later version.
 * @param {Recipe} wanted
 * @param {Files} opened
 */
export function resembles(wanted, opened) {
  if (wanted.hub || opened.hub) return wanted.hub === opened.hub;
  return opened.files.every((name) => wanted.files.includes(name));
}

/**
 * What to tell a user who has opened another model in the place of a link's, or else nothing.
 * @param {import("./model.js").Model} model
 */
export function standInNote({ wanted, recipe, isMissing }) {
  if (!wanted || isMissing || typeof recipe === "string" || hasFilesOf(wanted, recipe)) return "";
  const lacking = wanted.files.filter((name) => !recipe.files.includes(name));
  const lacks = lacking.length > 0 && resembles(wanted, recipe);
  const how = lacks ? `They lack ${lacking.join(", ")}` : "Their contents differ";
  const files = wanted.hub || wanted.files.join(", ");
  const name = files === wanted.name ? files : `${wanted.name} (${files})`;
  return `This input was read with ${name}, and these are other files. ${how}, so the tokens may differ.`;
}
