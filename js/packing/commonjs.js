// Turns our ES modules into CommonJS. Packing needs only Node, so this is no general compiler: it
// knows the few forms that src/ uses, as Biome formats them, and refuses any other.

/**
 * A module's text with `require` in place of its static imports, and the names that it exports.
 * @param {string} source
 */
export function withRequire(source) {
  const names = [];
  const body = source
    .replace(/^import \* as (\w+) from (".+");/gm, "const $1 = require($2);")
    .replace(/^import (\{[\w\s,]+\}) from (".+");/gm, "const $1 = require($2);")
    .replace(/^export (?:const )?\{([\w\s,]+)\} (?:from (".+");)?/gm, (_, list, path) => {
      names.push(...list.match(/\w+/g));
      return path ? `const {${list}} = require(${path});` : `const {${list}} `;
    })
    .replace(/^export ((?:async function|function|class|const) (\w+))/gm, (_, start, name) => {
      names.push(name);
      return start;
    });
  const [unknown] = body.match(/^(import|export)\b.*/m) ?? [];
  if (unknown) throw new Error(`packing/commonjs.js cannot translate this line: ${unknown}`);
  return { body, exports: `{ ${names.join(", ")} }` };
}

/** @param {string} source */
export function toCommonJs(source) {
  const { body, exports } = withRequire(source);
  // Jest has no `import()`. In a comment, a dot and a type's name follow.
  const plain = body.replace(
    /\bimport\(([^()]+)\)(?!\.)/g,
    "Promise.resolve().then(() => require($1))",
  );
  // On the first line, so that the lines of a stack trace are those of the source.
  return `"use strict"; ${plain}module.exports = ${exports};\n`;
}
