// A chat is kept as JSON text. These turn it into the messages of the boxes, and back.

/** @typedef {{role: string, content: string}} Message */

export const ROLES = ["system", "developer", "user", "assistant", "tool"];
const TURN = new RegExp(`^(${ROLES.join("|")}): ?`, "gim");

/** @param {Message[]} messages */
export function toJson(messages) {
  const isBlank = messages.length <= 1 && !messages[0]?.content;
  return isBlank ? "" : JSON.stringify(messages, null, 2);
}

/**
 * Undefined unless boxes can hold the chat with nothing lost, such as its tools.
 * @param {string} json
 * @returns {Message[] | undefined}
 */
export function plainMessages(json) {
  let chat;
  try {
    chat = JSON.parse(json.trim() || "[]");
  } catch {
    return undefined;
  }
  const messages = chat && Object.keys(chat).join() === "messages" ? chat.messages : chat;
  return Array.isArray(messages) && messages.every(isPlain) ? messages : undefined;
}

/** @param {any} message */
function isPlain(message) {
  return (
    Object.keys(message ?? {}).join() === "role,content" &&
    ROLES.includes(message.role) &&
    typeof message.content === "string" &&
    // A textarea turns it into a line feed.
    !message.content.includes("\r")
  );
}

/** @param {string} text */
export function seemsChatJson(text) {
  return /^\s*[[{]/.test(text) && /"role"\s*:/.test(text);
}

/**
 * A link may hold a transcript in place of JSON, with `user:` or another role at the start of a line.
 * @param {string} chat
 */
export function fromLink(chat) {
  const text = chat.trimStart().replace(/\r\n?/g, "\n");
  if (/^[[{]/.test(text)) return chat;
  // Splitting on a group leaves the roles at the odd places.
  const [before, ...parts] = text.split(TURN);
  const messages = before ? [{ role: "user", content: before.trimEnd() }] : [];
  for (let at = 0; at < parts.length; at += 2) {
    messages.push({ role: parts[at].toLowerCase(), content: parts[at + 1].trimEnd() });
  }
  return messages.length > 0 ? JSON.stringify(messages, null, 2) : "";
}
