import { type EncodeOptions, load } from "isotok";

export async function count(text: string, options: EncodeOptions): Promise<number> {
  return (await load("o200k_base")).count(text, options);
}
