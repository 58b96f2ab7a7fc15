import { report } from "../../job.js";

export async function GET(request) {
  return Response.json(await report(new URL(request.url).searchParams.get("text")));
}
