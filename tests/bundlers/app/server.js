import { report } from "./job.js";

report(process.argv[2]).then((result) => console.log(JSON.stringify(result)));
