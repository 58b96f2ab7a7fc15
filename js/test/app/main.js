import { load } from "isotok";

globalThis.inPage = async (name, text) => [...(await load(name)).encode(text)];

globalThis.inWorker = (name, text) =>
  new Promise((resolve, reject) => {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.postMessage({ name, text });
  });
