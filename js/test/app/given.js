// A program for places that have no `import.meta.url`, and so give the package its own files.

import { load } from "isotok";
import clip from "isotok/clip.bin";
import module from "isotok/isotok.wasm";

export async function report(text) {
  const tok = await load(clip, { module });
  const refusals = await Promise.all([
    load(clip).catch(String),
    load("gpt2", { module }).catch(String),
  ]);
  return JSON.stringify({ ids: [...tok.encode(text)], refusals });
}

// What `workerd test` calls.
export default { test: async (_, { TEXT }) => console.log(await report(TEXT)) };
