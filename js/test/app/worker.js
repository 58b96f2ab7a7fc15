import { load } from "isotok";

globalThis.onmessage = ({ data: { name, text } }) =>
  load(name).then((tok) => postMessage([...tok.encode(text)]), reportError);
