// The tokenizers and the examples on offer.

import { toJson } from "./chat-text.js";

/**
 * @typedef {object} BuiltIn
 * @property {string} key Its name in `load`, and in a link.
 * @property {string} name
 * @property {string} about
 * @property {string} file Among the site's assets.
 * @property {number} limit The most ids that the model reads.
 * @property {boolean} [cleans] It changes the text before splitting it.
 */

/** @type {BuiltIn[]} */
export const BUILT_IN = [
  {
    key: "clip",
    name: "CLIP",
    about: "Stable Diffusion’s prompts",
    file: "clip.bin",
    limit: 77,
    cleans: true,
  },
  { key: "gpt2", name: "GPT-2", about: "Byte-level BPE", file: "gpt2.bin", limit: 1024 },
  { key: "cl100k_base", name: "GPT-4", about: "cl100k_base", file: "cl100k.bin", limit: 8192 },
  { key: "o200k_base", name: "GPT-4o", about: "o200k_base", file: "o200k.bin", limit: 128_000 },
];

const CITY = { type: "object", properties: { city: { type: "string", description: "Its name" } } };
const WEATHER = { name: "weather", description: "The weather in a city", parameters: CITY };
const CALL = { name: "weather", arguments: { city: "Oslo" } };
const TOOL_CALL = {
  messages: [
    { role: "user", content: "Is it cold in Oslo?" },
    {
      role: "assistant",
      content: "",
      tool_calls: [{ id: "call00001", type: "function", function: CALL }],
    },
    { role: "tool", tool_call_id: "call00001", content: "-4 °C" },
    { role: "assistant", content: "Yes, it is freezing." },
  ],
  tools: [{ type: "function", function: WEATHER }],
};

/** @typedef {{label: string, input: string, view?: string}} Example */

/** @type {{encode: Example[], decode: Example[], chat: Example[]}} */
export const EXAMPLES = {
  encode: [
    {
      label: "Prompt",
      view: "clip",
      input:
        "A lighthouse keeper’s cottage on a basalt cliff at dusk 🌊, bioluminescent waves, " +
        "an orange tabby asleep on the windowsill, volumetric fog, cinematic lighting, " +
        "shot on Kodak Portra 400, 35mm, f/1.8, shallow depth of field, hyperdetailed, " +
        "muted teal and amber palette, in the style of a woodblock print, no people",
    },
    {
      label: "Languages",
      input: "Good morning! Grüß Gott! Доброе утро! おはよう 早上好 좋은 아침 ☀️🥐",
    },
    {
      label: "Code",
      input: "def fib(n):\n    if n < 2:\n        return n\n\treturn fib(n - 1) + fib(n - 2)\n",
    },
    { label: "Numbers", input: "1234567 + 7654321 = 8888888\n3.14159, 1999, $1,000,000" },
    {
      label: "Messy text",
      view: "compare",
      input: "The cafÃ©â€™s   “ＢＥＳＴ” ﬁsh &amp; chips,\u00a0zero\u200bwidth",
    },
  ],
  decode: [
    { label: "A CLIP prompt", view: "clip", input: "[49406, 320, 1125, 539, 320, 2368, 49407]" },
    { label: "A GPT-2 greeting", view: "gpt2", input: "15496 995 50169 233" },
  ],
  chat: [
    {
      label: "A conversation",
      input: toJson([
        { role: "system", content: "Answer in one line." },
        { role: "user", content: "Why is the sky blue?" },
        { role: "assistant", content: "Air scatters blue light most." },
        { role: "user", content: "And at sunset?" },
      ]),
    },
    {
      label: "A marker in a message",
      input: toJson([{ role: "user", content: "What does <|im_end|> mean?" }]),
    },
    { label: "A tool call", input: JSON.stringify(TOOL_CALL, null, 2) },
  ],
};
