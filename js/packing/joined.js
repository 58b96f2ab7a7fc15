// Joins src/ into one ES module for Node, which spends about 25 ms on finding and linking forty
// files. That would be an eighth of the time to a program's first ids.

import { posix } from "node:path";
import { withRequire } from "./commonjs.js";

/**
 * A module whose `run` runs one of `sources`, once. Like src/files/, its place must be two folders
 * below the assets' parent.
 * @param {Map<string, string>} sources By path.
 */
export function joined(sources) {
  const factories = [...sources].map(([path, source]) => {
    const { body, exports } = withRequire(source);
    const resolved = body.replace(
      /\brequire\("(.+?)"\)/g,
      (_, name) => `run("${name.startsWith(".") ? posix.join(path, "..", name) : name}")`,
    );
    return `"${path}"() {\n${resolved}return ${exports};\n},\n`;
  });
  return `const FACTORIES = {\n${factories.join("")}};
export const loaded = {};
export const run = (path) => (loaded[path] ??= FACTORIES[path]());
`;
}

/**
 * A module with the exports of the one at `path`.
 * @param {string} path
 * @param {string} source
 * @param {string} [peer] A package that it imports.
 */
export function entry(path, source, peer) {
  const provide = peer ? `import * as peer from "${peer}";\nloaded["${peer}"] = peer;\n` : "";
  return `import { loaded, run } from "./joined.js";
${provide}export const ${withRequire(source).exports} = run("${path}");
`;
}
