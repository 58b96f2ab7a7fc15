/** A vocabulary's file, from a bundler that is set to import `.bin` files as bytes. */
declare const bytes: Uint8Array | ArrayBuffer;
export default bytes;
