// Notes the bytes behind every WebAssembly instance, by whichever call it is made.

const sources = new WeakMap();
const instantiated = new Set();
const { compile, instantiate, Module, Instance } = WebAssembly;

function remember(module, bytes) {
  sources.set(module, new Blob([bytes]));
  return module;
}

WebAssembly.Module = new Proxy(Module, {
  construct: (_, [bytes]) => remember(new Module(bytes), bytes),
});
WebAssembly.Instance = new Proxy(Instance, {
  construct(_, [module, imports]) {
    instantiated.add(module);
    return new Instance(module, imports);
  },
});
WebAssembly.compile = async (bytes) => remember(await compile(bytes), bytes);
WebAssembly.instantiate = async (source, imports) => {
  const module = source instanceof Module ? source : await WebAssembly.compile(source);
  instantiated.add(module);
  const instance = await instantiate(module, imports);
  return source === module ? instance : { module, instance };
};
WebAssembly.compileStreaming = async (response) =>
  WebAssembly.compile(await (await response).arrayBuffer());
WebAssembly.instantiateStreaming = async (response, imports) =>
  WebAssembly.instantiate(await (await response).arrayBuffer(), imports);

async function sha256(module) {
  const digest = await crypto.subtle.digest("SHA-256", await sources.get(module).arrayBuffer());
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export async function instantiatedDigests() {
  return [...new Set(await Promise.all(Array.from(instantiated, sha256)))].sort();
}
