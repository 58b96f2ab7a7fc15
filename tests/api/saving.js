// For test_save_safety.py: saves SOURCE to FOLDER, and does ACTION at the steps of the save.
//
//   node saving.js SOURCE FOLDER ACTION ARGUMENT

import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { load } from "../../js/src/index.js";

const [source, folder, action, argument] = process.argv.slice(2);
const tok = await load(source);
let [steps, isBusy] = [0, false];

/** Calls `act` with a rising number before each change of the file system. */
function beforeEachStep(act) {
  const changes = ["mkdir", "rename", "writeFile", "unlink", "rm", "rmdir"];
  for (const [owner, name] of [
    ...changes.map((it) => [fs, `${it}Sync`]),
    [fs.promises, "writeFile"],
  ]) {
    const original = owner[name];
    owner[name] = (...given) => {
      if (!isBusy) {
        isBusy = true;
        try {
          act(steps++);
        } finally {
          isBusy = false;
        }
      }
      return original(...given);
    };
  }
  syncBuiltinESMExports();
}

const seen = (tok) => [[...tok.encode("aba<x>")], tok.eosId ?? null];
const actions = {
  // A copy is what a kill at that step would leave.
  async copy() {
    beforeEachStep((step) => fs.cpSync(folder, `${argument}/${step}`, { recursive: true }));
    await tok.save(folder);
  },
  async kill() {
    beforeEachStep((step) => step === Number(argument) && process.kill(process.pid, "SIGKILL"));
    await tok.save(folder);
  },
  // Prints whether each save failed, in a copy of the folder for each step.
  async fail() {
    let failing = -1;
    beforeEachStep((step) => {
      if (step === failing) throw Object.assign(new Error("full"), { code: "ENOSPC" });
    });
    const failed = [];
    for (let step = 0; !step || steps >= step; step++) {
      failing = -1;
      fs.cpSync(folder, `${argument}/${step}`, { recursive: true });
      [steps, failing] = [0, step];
      failed.push(await tok.save(`${argument}/${step}`).then(() => false, Boolean));
    }
    return failed;
  },
  // What each folder in FOLDER loads as, before it is saved to.
  async recover() {
    const found = {};
    for (const name of fs.readdirSync(folder)) {
      found[name] = await load(`${folder}/${name}`).then(seen, (error) => error.message);
      await tok.save(`${folder}/${name}`);
    }
    return found;
  },
  // Loads again and again, with a whole save before each of the load's reads in turn.
  async overtake() {
    const found = [];
    let overtaken = -1;
    for (const name of ["readdir", "stat"]) {
      const original = fs.promises[name];
      fs.promises[name] = async (...given) => {
        const result = await original(...given);
        if (steps++ === overtaken) await tok.save(folder);
        return result;
      };
    }
    syncBuiltinESMExports();
    for (let step = 0; !step || steps >= step; step++) {
      overtaken = -1;
      fs.rmSync(folder, { recursive: true, force: true });
      fs.cpSync(argument, folder, { recursive: true });
      [steps, overtaken] = [0, step];
      found.push(seen(await load(folder)));
    }
    return found;
  },
  async race() {
    const found = [];
    const rounds = async () => {
      for (let round = 0; round < Number(argument); round++) {
        await tok.save(folder);
        found.push(seen(await load(folder)));
      }
    };
    await Promise.all([rounds(), rounds()]);
    return found;
  },
};
console.log(JSON.stringify((await actions[action]()) ?? null));
