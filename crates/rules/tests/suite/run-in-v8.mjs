// Runs the first handler of each script that `engines.rs` lists, and prints the outcomes as JSON.
// Fails if a script has changed a global.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { runInThisContext } from 'node:vm';

function describeBuiltIns() {
  const types = [Object, Array, String, Number, Map, Set, Error, Function];
  const owners = [Math, JSON, ...types, ...types.map((type) => type.prototype)];
  const members = owners.flatMap((owner) => Object.values(Object.getOwnPropertyDescriptors(owner)));
  const values = [...owners, parseInt, ...members.map((member) => member.value)];
  return [Reflect.ownKeys(globalThis), values.map((value) => [value, Object.isFrozen(value)])];
}

function run({ script, shapes }, budget) {
  const logs = [];
  const link = {
    call: () => 0,
    io: new Float64Array(JSON.parse(shapes).ioLength),
    log: (text) => logs.push(text),
    callForVector() {},
    report() {},
  };
  const program = runInThisContext(script)(link);
  program.start(JSON.parse(shapes));
  const result = program.run(0, 0, 1, budget);
  return { logs, units: result < 0 ? -1 - result : result, threw: result < 0 };
}

const { scripts, budget } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const before = describeBuiltIns();
const outcomes = scripts.map((script) => run(script, budget));
assert.deepEqual(describeBuiltIns(), before);
console.log(JSON.stringify(outcomes));
