// What src/transformers/ uses of transformers.js, whose install is too large for a linter's sake.
// tests/bundlers/ compiles a user's program against its real declarations.

declare module "@huggingface/transformers" {
  export class Tensor {
    constructor(type: "int64", data: BigInt64Array, dims: number[]);
    dims: number[];
    tolist(): unknown[];
  }
  export class PreTrainedTokenizer {
    padding_side: string;
    static from_pretrained(name: string, options?: PretrainedTokenizerOptions): Promise<unknown>;
  }
  export type PretrainedTokenizerOptions = object;
}
