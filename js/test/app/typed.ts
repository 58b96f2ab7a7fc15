// This compiles with neither the DOM's library nor Node's types.

import {
  type CallOptions,
  type ChatMessage,
  type ChunkOptions,
  type DecodeOptions,
  type EncodeChatOptions,
  type EncodeOptions,
  type FileSource,
  type FitChatOptions,
  fromPretrained,
  type HubOptions,
  type IdsWithMask,
  type IdsWithOffsets,
  type LoadOptions,
  load,
  type ModelInputs,
  type Progress,
  type RenderChatOptions,
  type Source,
  type Span,
  type StreamOptions,
  type TrainOptions,
  type TruncateOptions,
  train,
} from "isotok";
import chatModule from "isotok/chat.wasm";
import gpt2 from "isotok/gpt2.bin";
import module from "isotok/isotok.wasm";
import o200k from "isotok/o200k.bin";

const share = ({ loaded, total }: Progress): number => loaded / (total ?? Infinity);
const file: FileSource = gpt2;
const source: Source = { o200k_base: o200k, other: file };
const tok = await load(source, { module, chatModule, onProgress: share } satisfies LoadOptions);
await fromPretrained("org/name", { revision: "main" } satisfies HubOptions);
await train(["a"], { vocabSize: 300 } satisfies TrainOptions);

const { encode, decode, pack } = tok;
decode(encode("a", { addSpecial: true } satisfies EncodeOptions), {} satisfies DecodeOptions);
tok.decodeStream({ stop: "\n" } satisfies StreamOptions);
tok.truncate("a", { side: "left" } satisfies TruncateOptions);
export const packed: Uint8Array = pack();
export const spans: Span[] = tok.chunks("a", { overlap: 1 } satisfies ChunkOptions);
export const aligned: IdsWithOffsets = tok.encodeWithOffsets("a");

const rows: CallOptions = { padding: "max_length", maxLength: 8 };
export const inputs: ModelInputs = tok(["a"], rows);
export const narrow: ModelInputs<"int32", false> = tok(["a"], { dtype: "int32", padding: false });

const chat: ChatMessage[] = [{ role: "assistant", content: null, tool_calls: [] }];
await tok.renderChat(chat, { enable_thinking: false } satisfies RenderChatOptions);
export const masked: IdsWithMask = await tok.encodeChatWithMask(chat, {} as EncodeChatOptions);
export const kept: ChatMessage[] = await tok.fitChat(chat, {} as FitChatOptions);

// @ts-expect-error: a message has a role
export const nameless: ChatMessage = { content: "Hi" };
// @ts-expect-error: a number is no file
await load(1);
// @ts-expect-error: options are in camelCase
export const misspelled: LoadOptions = { num_merges: 1 };
// @ts-expect-error: an asset is not `any`
export const text: string = gpt2;
