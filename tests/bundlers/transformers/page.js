import { env, Tensor } from "@huggingface/transformers";
import { AutoTokenizer } from "isotok/transformers";

Object.assign(env, { allowLocalModels: true, allowRemoteModels: false });

globalThis.encode = async (text) => {
  const { input_ids } = (await AutoTokenizer.from_pretrained("minilm"))(text);
  return input_ids instanceof Tensor && Array.from(input_ids.data, Number);
};
