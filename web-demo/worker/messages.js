// Reads a chat as people type it: a transcript, or the JSON that a program would pass.

const TURN = /^(system|developer|user|assistant|tool): ?/gim;
const FORMS = "Start each message on a new line with system:, user: or assistant:, or paste JSON.";

/**
 * @param {string} input
 * @returns {{messages: object[], tools?: object[]}}
 */
export function readChat(input) {
  const text = input.trimStart();
  if (/^[[{]/.test(text)) return fromJson(text);
  // Splitting on a group leaves the roles at the odd places.
  const [before, ...parts] = text.split(TURN);
  if (before || parts.length === 0) throw new Error(FORMS);
  const messages = [];
  for (let at = 0; at < parts.length; at += 2) {
    messages.push({ role: parts[at].toLowerCase(), content: parts[at + 1].trimEnd() });
  }
  return { messages };
}

/** @param {string} text */
function fromJson(text) {
  let chat;
  try {
    chat = JSON.parse(text);
  } catch (cause) {
    throw new Error(`This is not JSON: ${/** @type {Error} */ (cause).message}`, { cause });
  }
  return Array.isArray(chat) ? { messages: chat } : { messages: chat.messages, tools: chat.tools };
}
