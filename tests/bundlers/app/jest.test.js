// Without configuration, Jest runs CommonJS only.

const { readFileSync } = require("node:fs");
const { createServer } = require("node:http");
const { fromPretrained, load, VocabularyError } = require("isotok");

const { text, ids } = JSON.parse(process.env.EXPECTED);

test("a shipped vocabulary, and a chat", async () => {
  const tok = await fromPretrained("gpt-4o");
  expect([...tok.encode(text)]).toEqual(ids);
  expect(tok.decode(ids)).toBe(text);
  const chatting = tok.withChatTemplate("{{ messages[0].content }}");
  expect([...(await chatting.encodeChat([{ role: "user", content: text }]))]).toEqual(ids);
});

test("a folder, and bytes from outside Jest's context", async () => {
  const bytes = readFileSync("model/merges.txt");
  const buffer = bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.length);
  for (const source of ["model", bytes, buffer, new Blob([bytes])]) {
    expect([...(await load(source)).encode("ab")]).toEqual([256]);
  }
  await expect(load("absent")).rejects.toThrow(VocabularyError);
});

test("a download", async () => {
  const server = createServer((_, response) => response.end("a b"));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  try {
    const url = new URL(`http://127.0.0.1:${server.address().port}/merges.txt`);
    const tok = await load(url, { signal: new AbortController().signal });
    expect([...tok.encode("ab")]).toEqual([256]);
  } finally {
    server.close().closeAllConnections();
  }
});
