// Takes the place of src/files/embedded.js in the build for workerd. A Worker is one bundle of
// limited size and may not compile bytes, so it imports just the assets that it needs.

/** @param {string} asset */
export async function assetBytes(asset) {
  throw new Error(`a Worker must import "isotok/${asset}" itself, and give it to load`);
}
