// A world that is wider than a player's view, as pages are given it through a gate.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { enter, launch, newDevice } from './support/browser.mjs';
import { ROOT, copyGame, startServer } from './support/tickroom.mjs';

const VIEW = `import { openRoom } from 'tickroom/client';
const room = await openRoom();
const sprites = new Set();
const log = [];
room.on('enter', (entity) => log.push(sprites.has(entity) ? 'twice' : (sprites.add(entity), '+' + entity.kind)));
room.on('leave', (entity) => log.push(sprites.delete(entity) ? '-' + entity.kind : 'unknown'));
Object.assign(globalThis, { log });`;

async function plains(t, options) {
  const game = copyGame(join(ROOT, 'crates/sim/tests/netcode/games/plains'));
  writeFileSync(join(game, 'index.html'), '<script type="module" src="./view.ts"></script>');
  writeFileSync(join(game, 'view.ts'), VIEW);
  return startServer(t, 'serve', game, options);
}

function untilLogged(page, expected) {
  return page.waitForFunction((text) => globalThis.log?.join(' ') === text, expected);
}

test('entities enter and leave, and the roster has the scores of those out of view', async (t) => {
  const { url } = await plains(t, ['--workers', '2', '--gate-above', '1']);
  const browser = await launch(t);
  const ada = await enter(await newDevice(browser), url);
  await untilLogged(ada, '+walker');
  const bob = await enter(await newDevice(browser), url);
  await untilLogged(ada, '+walker +walker');
  await untilLogged(bob, '+walker +walker');

  await bob.evaluate(() => tickroom.command('sow', { x: 100, kind: 0, count: 1 }));
  await bob.evaluate(() => tickroom.command('put', { x: 100 }));
  await bob.evaluate(() => tickroom.command('earn', { points: 7 }));
  await untilLogged(ada, '+walker +walker -walker');
  await untilLogged(bob, '+walker +walker -walker +tree');
  await ada.waitForFunction(() => tickroom.roster[1].score === 7);
  const seen = await ada.evaluate(() => ({
    headcount: tickroom.headcount,
    body: tickroom.get(tickroom.roster[1].body),
    walkers: tickroom.all('walker').length,
  }));
  assert.deepEqual(seen, { headcount: 2, body: undefined, walkers: 1 });

  // A predicted spawn enters once, and keeps its object when the host confirms it.
  await ada.evaluate(() => tickroom.input({ fire: true }));
  await untilLogged(ada, '+walker +walker -walker +arrow -arrow');
});

test('a full server says how long to wait', async (t) => {
  const { url } = await plains(t, ['--max-rooms', '1']);
  const browser = await launch(t);
  await enter(await newDevice(browser), `${url}?room=first`);
  const page = await enter(await newDevice(browser, undefined, /full/), `${url}?room=2`, 'closed');
  const reason = await page.evaluate(() => [tickroom.reason.code, tickroom.reason.retryMs]);
  assert.deepEqual(reason, ['server-full', 3000]);
});
