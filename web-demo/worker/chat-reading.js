// Reads chats and a template's variables in the forms that `isotok chat` takes.

import { JsonText } from "./core.js";
import { jsonValues } from "./json-values.js";

/**
 * @typedef {object} Chat
 * @property {number} line Where it starts.
 * @property {JsonText} messages
 * @property {{tools?: JsonText, documents?: JsonText}} extras A request to a server has other keys
 *   too, such as "model", which reach no template.
 */

const PYTHON_WORDS = new Map(Object.entries({ True: "true", False: "false", None: "null" }));

/**
 * A list of messages, an object with "messages", several of those, or one message after another.
 * @param {string} input
 * @returns {Chat[]}
 */
export function readChats(input) {
  const values = jsonValues(input);
  if (values.every(({ text }) => /^\[\s*\]$/.test(text))) {
    throw Object.assign(new Error("Write a message to see its tokens."), { code: "empty_chat" });
  }
  if (values.every(({ members }) => members?.has("role"))) {
    const messages = new JsonText(`[${values.map(({ text }) => text).join()}]`);
    return [{ line: 1, messages, extras: {} }];
  }
  return values.map(({ text, line, members = new Map([["messages", text]]) }) => {
    const [messages, tools, documents] = ["messages", "tools", "documents"].map((key) => {
      const member = members.get(key);
      return member === undefined ? undefined : new JsonText(member);
    });
    if (!messages) throw new Error(`Line ${line}: the object has neither “messages” nor “role”.`);
    return { line, messages, extras: { tools, documents } };
  });
}

/**
 * A line for each, as `NAME=VALUE`. The value is JSON, or else text.
 * @param {string} input
 */
export function readVariables(input) {
  const settings = input.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    settings.map((setting) => {
      const [, name, value] =
        /^\s*([\p{ID_Start}_]\p{ID_Continue}*) *= *(.*)$/su.exec(setting) ?? [];
      if (!name) throw new Error(`“${setting.slice(0, 40)}” under Variables is not NAME=VALUE.`);
      // As text, Python's False would be true.
      const json = PYTHON_WORDS.get(value.trim()) ?? value;
      return [name, isJson(json) ? new JsonText(json) : value];
    }),
  );
}

/** @param {string} text */
function isJson(text) {
  try {
    return jsonValues(text).length === 1;
  } catch {
    return false;
  }
}
