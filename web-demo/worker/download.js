// Fetches the site's own files, and gives up on a download that has stalled.

const MOST_SILENT_SECONDS = 10;

/**
 * A slow download may take any time, as long as bytes keep coming.
 * @param {string} name Of a file in the package's assets.
 */
export async function download(name) {
  const stall = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const watch = () => {
    clearTimeout(timer);
    timer = setTimeout(() => stall.abort(), MOST_SILENT_SECONDS * 1000);
  };
  try {
    watch();
    const url = new URL(`../../js/assets/${name}`, import.meta.url);
    const response = await fetch(url, { signal: stall.signal });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const reader = response.body.getReader();
    const chunks = [];
    for (;;) {
      watch();
      const { value } = await reader.read();
      if (!value) return new Uint8Array(await new Blob(chunks).arrayBuffer());
      chunks.push(value);
    }
  } catch (error) {
    const reason = stall.signal.aborted
      ? `nothing arrived for ${MOST_SILENT_SECONDS} seconds`
      : /** @type {Error} */ (error).message;
    throw new Error(`Cannot download ${name}: ${reason}`);
  } finally {
    clearTimeout(timer);
  }
}
