// What every app does with the package.

import { load } from "isotok";

export async function encode(text) {
  return [...(await load("o200k_base")).encode(text)];
}

export async function chat(text) {
  const tok = (await load("o200k_base")).withChatTemplate("{{ messages[0].content }}");
  return [...(await tok.encodeChat([{ role: "user", content: text }]))];
}

/** On a server, which also has files. */
export async function report(text) {
  const fromFolder = [...(await load("model")).encode("ab")];
  return { ids: await encode(text), chat: await chat(text), fromFolder };
}
