// Turns one of our ES modules into CommonJS. Packing needs only Node, so this is no general
// compiler: it knows the few forms that src/ uses, as Biome formats them, and refuses any other.

/** @param {string} source */
export function toCommonJs(source) {
  const exported = [];
  const body = source
    .replace(/^import \* as (\w+) from (".+");/gm, "const $1 = require($2);")
    .replace(/^import (\{[\w\s,]+\}) from (".+");/gm, "const $1 = require($2);")
    .replace(/^export (?:const )?\{([\w\s,]+)\} (?:from (".+");)?/gm, (_, names, path) => {
      exported.push(...names.match(/\w+/g));
      return path ? `const {${names}} = require(${path});` : `const {${names}} `;
    })
    .replace(/^export ((?:async function|function|class|const) (\w+))/gm, (_, start, name) => {
      exported.push(name);
      return start;
    })
    // In a comment, a dot and a type's name follow.
    .replace(/\bimport\(("[^"]+")\)(?!\.)/g, "Promise.resolve().then(() => require($1))");
  const [unknown] = body.match(/^(import|export)\b.*/m) ?? [];
  if (unknown) throw new Error(`packing/commonjs.js cannot translate this line: ${unknown}`);
  // On the first line, so that the lines of a stack trace are those of the source.
  return `"use strict"; ${body}module.exports = { ${exported.join(", ")} };\n`;
}
