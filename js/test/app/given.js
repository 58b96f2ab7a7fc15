// A program that gives the package its own files, as one for workerd must.

import { load } from "isotok";
import clip from "isotok/clip.bin";
import module from "isotok/isotok.wasm";
import o200k from "isotok/o200k.bin";

export async function report(text) {
  const tok = await load(clip, { module });
  const harmony = await load({ o200k_harmony: o200k }, { module });
  const refusals = await Promise.all(
    [load(clip), load("gpt2", { module })].map((loading) => loading.then(() => null, String)),
  );
  return JSON.stringify({
    ids: [...tok.encode(text)],
    harmony: [harmony.tokenToId("<|start|>")],
    refusals,
  });
}

// What `workerd test` calls.
export default { test: async (_, { TEXT }) => console.log(await report(TEXT)) };
