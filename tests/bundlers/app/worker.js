import { encode } from "./job.js";

globalThis.onmessage = ({ data }) => encode(data).then((ids) => postMessage(ids), reportError);
