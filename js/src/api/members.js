// Members of the public classes that belong in no declaration.

import * as messages from "../runtime/messages.js";
import { LOAD_OPTIONS, ROW_OPTIONS, SETTINGS_ELSEWHERE } from "../runtime/protocol.js";
import { camelCase } from "./options.js";

/**
 * Setting `paddingSide` on a tokenizer would have no effect, so it throws, and names the cure.
 * @param {object} prototype
 */
export function refuseSettings(prototype) {
  const cures = [
    ...LOAD_OPTIONS.map((name) => [name, messages.giveToLoad()]),
    ...ROW_OPTIONS.map((name) => [name, messages.giveToCall()]),
    ...SETTINGS_ELSEWHERE,
  ];
  for (const [setting, cure] of cures) {
    for (const name of [setting, camelCase(setting)]) {
      const set = () => {
        throw new TypeError(messages.readOnly(name, cure));
      };
      // A getter of that name stays.
      Object.defineProperty(prototype, name, { set, configurable: true });
    }
  }
}

/**
 * Lets the methods of `instance` work on their own, as in `const { encode } = tok`.
 * @param {object} instance
 * @param {object} prototype Its class's.
 */
export function bindMethods(instance, prototype) {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (typeof value !== "function" || name === "constructor") continue;
    const bound = Reflect.get(instance, name).bind(instance);
    Object.defineProperty(instance, name, { value: bound, writable: true, configurable: true });
  }
}

/**
 * Has Node's `console.log` print what `toString` gives.
 * @param {object} prototype
 */
export function showInNode(prototype) {
  const value = prototype.toString;
  Object.defineProperty(prototype, Symbol.for("nodejs.util.inspect.custom"), { value });
}
