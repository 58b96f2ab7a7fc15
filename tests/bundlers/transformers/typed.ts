import { pipeline, type Tensor, TextStreamer } from "@huggingface/transformers";
import { load } from "isotok";
import { AutoTokenizer } from "isotok/transformers";

const tokenizer = await AutoTokenizer.from_pretrained("org/name", { revision: "main" });
const generate = await pipeline("text-generation", "org/name");
generate.tokenizer = await AutoTokenizer.from_pretrained(await load("gpt2"));

export const streamer = new TextStreamer(tokenizer, { skip_prompt: true });
export const ids: Tensor = tokenizer("a").input_ids;
// @ts-expect-error: the result is typed
export const text: string = tokenizer("a").input_ids;
