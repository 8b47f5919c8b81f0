// The server's machine code and the browser's own JavaScript engine agree on every bit of a room.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launch } from './support/browser.mjs';
import { TAPS } from './support/solo.mjs';
import { COINS, copyGame, edit, ROOT, startServer, temporaryFolder } from './support/tickroom.mjs';

const CHURN = join(ROOT, 'crates/sim/tests/netcode/games/churn');
const YARD = join(ROOT, 'crates/sim/tests/netcode/games/yard');
const ARENA = join(ROOT, 'examples/arena');
// Its routes and flow fields are the same with few mobs, and much sooner done.
const HORDE = copyGame(join(ROOT, 'examples/horde'));
edit(HORDE, 'game.ts', 'mostMobs: 1000', 'mostMobs: 8');
const RECORD = process.env.TICKROOM_RECORD_BIN ?? join(ROOT, 'target/debug/examples/record');

/** Runs in the page. */
async function simulate(files) {
  const bytes = (base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const script = URL.createObjectURL(new Blob([bytes(files.host)], { type: 'text/javascript' }));
  const { shapes, schema, program } = await import(script);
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

for (const [name, game] of Object.entries({
  coins: COINS,
  churn: CHURN,
  yard: YARD,
  arena: ARENA,
  cards: join(ROOT, 'examples/cards'),
  horde: HORDE,
})) {
  test(`${name} has the same state hash after 10,000 ticks of the same records`, async (t) => {
    const out = temporaryFolder();
    const server = JSON.parse(execFileSync(RECORD, [game, out], { encoding: 'utf8' }));
    assert.equal(server.ticks, 10_000);
    assert.ok(server.effects > 100, 'the game was really played');

    const page = await (await launch(t)).newPage();
    // Any solo game's server has the module that runs rules.
    await page.goto(`${(await startServer(t, 'serve', TAPS)).url}_tickroom/game.js`);
    const hash = await page.evaluate(simulate, {
      host: readFileSync(join(out, 'host.js'), 'base64'),
      recording: readFileSync(join(out, 'recording.bin'), 'base64'),
    });
    assert.equal(hash, server.hash);
  });
}
