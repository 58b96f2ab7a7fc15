import * as library from "@huggingface/transformers";
import { AutoTokenizer } from "isotok/transformers";

library.env.allowRemoteModels = false;
library.env.localModelPath = "models/";

export const TEXTS = [
  "Hello, world! It's a café in Zürich.",
  "def f(x):\n    return x ** 2  # 12345",
  "你好，世界 🦜",
  "a",
];

/** The library's own tokenizer, and ours. */
export function both(name) {
  return Promise.all([library.AutoTokenizer, AutoTokenizer].map((it) => it.from_pretrained(name)));
}

/** A result with plain values in place of tensors. */
export function plain(value) {
  if (value instanceof library.Tensor) return [value.type, value.dims, [...value.data]];
  if (Array.isArray(value)) return value.map(plain);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}
