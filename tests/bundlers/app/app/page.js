"use client";

import { useEffect } from "react";
import { chat, encode } from "../job.js";

export default function Page() {
  useEffect(() => {
    Object.assign(globalThis, { chat, encode });
  }, []);
  return <p>A user's page</p>;
}
