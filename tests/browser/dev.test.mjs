// An author's loop: `tickroom new`, then saving files under `tickroom dev`.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { countTraffic, enter, launch, newDevice, whereabouts } from './support/browser.mjs';
import {
  BINARY,
  copyGame,
  edit,
  lineOf,
  ROOT,
  startServer,
  temporaryFolder,
  WALKER,
} from './support/tickroom.mjs';

async function developWalker(t) {
  const game = copyGame(WALKER);
  const server = await startServer(t, 'dev', game);
  const page = await enter(await newDevice(await launch(t)), server.url);
  return { game, server, page, overlay: page.locator('tickroom-error').getByRole('alert') };
}

/** Waits until the host has moved the player's body: `distance` is counted by a rule. */
async function walk(page) {
  const before = await page.evaluate(() => tickroom.me.distance);
  await page.evaluate(() => tickroom.input({ x: 1 }));
  await page.waitForFunction((metres) => tickroom.me.distance > metres + 1, before);
}

function typeCheck(game) {
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  return spawnSync(process.execPath, [tsc, '--project', game], { encoding: 'utf8' });
}

test('a save shows in the open page: rules with no reload, the rest with one', async (t) => {
  const { game, page } = await developWalker(t);
  const seated = await whereabouts(page);
  const traffic = countTraffic(page);

  edit(game, 'rules.ts', 'self.distance +=', 'self.hops = 30;\nself.distance +=');
  await page.waitForFunction(() => tickroom.me.hops === 30);
  assert.deepEqual(traffic, { loads: 0, sockets: 0 });
  edit(game, 'game.ts', 'speed: 4', 'speed: 9');
  await page.waitForFunction(() => globalThis.tickroom?.me && tickroom.tune.speed === 9);
  edit(game, 'view.ts', 'Walking', 'Strolling');
  await page.getByText('Strolling').waitFor();
  await walk(page);
  assert.deepEqual(await whereabouts(page), seated);
  assert.equal(traffic.loads, 2);
});

test('a build error shows in the page and the terminal while the last build plays on', async (t) => {
  const { game, server, page, overlay } = await developWalker(t);
  const room = await page.evaluateHandle(() => tickroom);

  edit(game, 'rules.ts', 'self.distance +=', 'self.distance += *');
  const place = new RegExp(`rules\\.ts:${lineOf(game, 'rules.ts', '+= *')}:`);
  assert.match(await overlay.textContent(), place);
  assert.match(await overlay.textContent(), /self\.distance \+= \*/);
  await server.printed(place);
  await walk(page);
  assert.equal(await room.evaluate((first) => first.status), 'playing');

  edit(game, 'rules.ts', '+= *', '+=');
  await overlay.waitFor({ state: 'detached' });
});

test("a thrown error shows the author's own line, and the room goes on", async (t) => {
  const { game, server, page, overlay } = await developWalker(t);
  await page.evaluate(() => tickroom.command('trip').catch(() => {}));

  const place = new RegExp(`rules\\.ts:${lineOf(game, 'rules.ts', 'throw new Error')}:`);
  assert.match(await overlay.textContent(), /tripped over <a stone>/);
  assert.match(await overlay.textContent(), place);
  await server.printed(place);
  await walk(page);
});

test('a new game passes tsc with nothing installed, catches a mistake, and plays', async (t) => {
  const game = join(temporaryFolder(), 'mine');
  const made = spawnSync(BINARY, ['new', game], { encoding: 'utf8' });
  assert.equal(made.status, 0, made.stderr);
  const checked = typeCheck(game);
  assert.equal(checked.status, 0, checked.stdout + checked.stderr);

  const { url, stop } = await startServer(t, 'dev', game);
  const page = await enter(await newDevice(await launch(t)), url);
  const from = await page.evaluate(() => tickroom.me.pos.x);
  await page.keyboard.down('ArrowRight');
  await page.waitForFunction((x) => tickroom.me.pos.x > x + 1, from);
  await page.waitForFunction(() => tickroom.roster.some((seat) => seat.score > 0));
  await stop();

  edit(game, 'rules.ts', 'self.score', 'self.scor');
  assert.match(typeCheck(game).stdout, /Did you mean 'score'/);
});
