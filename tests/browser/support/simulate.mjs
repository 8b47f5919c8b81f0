// Runs a replay's records through a game's rules, on a browser's own JavaScript engine.

import { readFileSync } from 'node:fs';

/** Gives the state's hash. `url` is a solo game's, whose rules run unless `hostScript` has others. */
export async function hashInPage(page, url, replay, hostScript = undefined) {
  await page.goto(`${url}_tickroom/game.js`);
  return page.evaluate(simulate, {
    host: hostScript && readFileSync(hostScript, 'base64'),
    recording: readFileSync(replay, 'base64'),
  });
}

/** Runs in the page. */
async function simulate(files) {
  const bytes = (base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const load = (name) => import(new URL(name, location.href));
  const { shapes, schema, program } = files.host
    ? await load(URL.createObjectURL(new Blob([bytes(files.host)], { type: 'text/javascript' })))
    : { ...(await load('game.js')), ...(await load('rules.js')) };
  const run = (...args) => rules.run(...args.map((arg) => arg >>> 0));
  const wasm = fetch('host.wasm');
  const { instance } = await WebAssembly.instantiateStreaming(wasm, { tickroom: { run } });
  const engine = instance.exports;
  const link = {
    call: (op, ...args) => engine.call(op, ...args, 0, 0, 0, 0, 0, 0, 0, 0, 0),
    get io() {
      return new Float64Array(engine.memory.buffer, engine.io(), shapes.ioLength);
    },
    callForVector(op, ...args) {
      const answer = link.call(op, ...args);
      const [x, y, z] = link.io;
      return answer === 0 ? Object.freeze(args[2] === 3 ? { x, y, z } : { x, y }) : answer;
    },
    report() {},
    log() {},
  };
  const rules = program(link);
  rules.start(shapes);

  const give = (given) => {
    const at = engine.bytes(given.length);
    new Uint8Array(engine.memory.buffer).set(given, at);
  };
  give(bytes(schema));
  engine.load(1);
  give(bytes(files.recording));
  return BigInt.asUintN(64, engine.hash_of_replay()).toString(16).padStart(16, '0');
}
