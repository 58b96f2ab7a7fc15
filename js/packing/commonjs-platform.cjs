// Takes the place of src/runtime/platform.js in the CommonJS build. Jest runs that build in a context
// without `import()`, and with jsdom also without Node's `fetch` and `TextEncoder`.

// Jest leaves `node:vm` alone, so this is the global object of the process itself.
const outer = require("node:vm").runInThisContext("globalThis");

/** jsdom's `Blob` has no `arrayBuffer`. */
function withFileReader(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsArrayBuffer(blob);
  });
}

module.exports = {
  AbortController: outer.AbortController,
  TextDecoder: outer.TextDecoder,
  TextEncoder: outer.TextEncoder,
  // A test's own `fetch` comes first.
  fetch: (url, request) => (globalThis.fetch ?? outer.fetch)(url, request),
  readBlob: (blob) => blob.arrayBuffer?.() ?? withFileReader(blob),
  nodeModule: async (name) => require(`node:${name}`),
};
