/** What the bundler makes of a `.wasm` file: bytes, a URL or a `WebAssembly.Module`. */
declare const module: object | string;
export default module;
