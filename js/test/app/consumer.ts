import {
  type Batch,
  type DecodeStream,
  InputError,
  type IsotokError,
  Limits,
  load,
  type Tokenizer,
} from "isotok";

const tok: Tokenizer = await load("clip", { module: new URL("file:///isotok.wasm") });
const ids: Uint32Array = tok.encode("a cat", { addSpecial: true });
const batch: Batch = tok.encodeBatch(new Set(["a cat"]));

export const text: string = tok.decode(ids, { errors: "strict" });
export const rows: Uint32Array[] = [...batch];
export const vocab: Map<string, number> = tok.getVocab();
export const error: IsotokError = new InputError("a message");

await load({ "merges.txt.gz": new Uint8Array() });
await load(new Map([["a", new Blob([])]]), { numMerges: 1, limits: new Limits({ entries: 300 }) });
await load("merges.txt", { vocab: "vocab.json", limits: { work: 9, tokenLength: 20 } });

await load("spiece.model", { family: "t5", legacy: false, extraIds: 0 });

export const wide: BigInt64Array = tok(["a cat"]).inputIds;
export const shape: [number, number] = tok("a", "b", { padding: "max_length" }).shape;
export const narrow: Int32Array = tok(["a"], { dtype: "int32", padding: true }).attentionMask;
export const ragged: BigInt64Array[] = tok(["a"], ["b"], { padding: false }).inputIds;
export const span: [number, number] = tok.encodeWithOffsets("a").offsets[0];
export const stream: DecodeStream = tok.withSpecialTokens(["<a>"]).decodeStream();

// @ts-expect-error: options are in camelCase
tok(["a"], { max_length: 5 });
// @ts-expect-error: the default is int64
export const wrong: Int32Array = tok("a").inputIds;
// @ts-expect-error: a text is a string
tok.encode(1);
// @ts-expect-error: options are in camelCase
tok.encode("a", { add_special: true });
// @ts-expect-error: there is no such handler
tok.decode(ids, { errors: "loudly" });
// @ts-expect-error: the token may be absent
export const id: number = tok.tokenToId("a");

await load(new URL("file:///tokenizer.json"), { signal: AbortSignal.timeout(1000) });
await tok.save(new URL("file:///folder"));
