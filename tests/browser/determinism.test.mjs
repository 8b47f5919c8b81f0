// The server's machine code and the browser's own JavaScript engine agree on every bit of a room.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { launch } from './support/browser.mjs';
import { hashInPage } from './support/simulate.mjs';
import { TAPS } from './support/solo.mjs';
import { COINS, copyGame, edit, ROOT, startServer, temporaryFolder } from './support/tickroom.mjs';

const CHURN = join(ROOT, 'crates/sim/tests/netcode/games/churn');
const YARD = join(ROOT, 'crates/sim/tests/netcode/games/yard');
const ARENA = join(ROOT, 'examples/arena');
// Its routes and flow fields are the same with few mobs, and much sooner done.
const HORDE = copyGame(join(ROOT, 'examples/horde'));
edit(HORDE, 'game.ts', 'mostMobs: 1000', 'mostMobs: 8');
const RECORD = process.env.TICKROOM_RECORD_BIN ?? join(ROOT, 'target/debug/examples/record');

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
    const { url } = await startServer(t, 'serve', TAPS);
    const hash = await hashInPage(page, url, join(out, 'recording.bin'), join(out, 'host.js'));
    assert.equal(hash, server.hash);
  });
}
