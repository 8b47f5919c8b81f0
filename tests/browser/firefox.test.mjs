// Firefox plays as Chromium does, and its JavaScript engine reaches the server's state hash.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { enterInFirefox } from './support/firefox.mjs';
import { hashInPage } from './support/simulate.mjs';
import { play, TAPS } from './support/solo.mjs';
import {
  BINARY,
  COINS,
  copyGame,
  edit,
  run,
  startServer,
  temporaryFolder,
} from './support/tickroom.mjs';

function report(...args) {
  return JSON.parse(execFileSync(BINARY, [...args, '--json'], { encoding: 'utf8' }));
}

test('Firefox plays a round of coins, and works out the state that the server had', async (t) => {
  const game = copyGame(COINS);
  // Browsers can fetch a solo game's rules. Its view still plays in a server's room.
  edit(game, 'game.ts', 'records: true', 'solo: true, replays: true');
  // The round ends when a person has a coin, but not before the bots have had a good run.
  const ending = `if (self.seat.driver === 'person' && self.score > 0 && world.tick > 150) world.finish();`;
  edit(game, 'rules.ts', 'tick(self, world) {', `tick(self, world) {\n${ending}`);
  edit(game, 'game.ts', ', breakSeconds: 8', '');
  const server = await run(['serve', game, '--listen', '127.0.0.1:0']);
  t.after(() => server.stop());
  const [url] = await server.printed(/http:\S+\/coins\//);
  const page = await enterInFirefox(t, url);

  while (await page.evaluate(() => tickroom.round.phase !== 'over')) {
    const key = ['KeyW', 'KeyA', 'KeyS', 'KeyD'][Math.floor(Math.random() * 4)];
    const tick = await page.evaluate(() => tickroom.tick);
    await page.keyboard.down(key);
    await page.keyboard.press(' ');
    await page.waitForFunction((then) => tickroom.tick > then, {}, tick + 10);
    await page.keyboard.up(key);
  }
  await page.waitForSelector('#results', { visible: true });
  assert.ok(await page.evaluate(() => tickroom.me.score > 0), 'its keys reached the server');
  const shown = await page.evaluate(() => tickroom.round.results.map(({ score }) => score));

  const room = await page.evaluate(() => tickroom.id);
  const { replays } = await (await fetch(`${url}_tickroom/replays?room=${room}`)).json();
  const file = join(temporaryFolder(), 'round.replay');
  const round = report('replay', replays[0].id, game, '--save', file);
  assert.equal(round.sameState, true, 'this is the hash that the live room had');
  assert.deepEqual(
    round.results.map(({ score }) => score),
    shown,
  );

  assert.equal(await hashInPage(page, url, file), round.hash);
});

test('a solo run that Firefox hosts has the state and the score that the server finds', async (t) => {
  const { url } = await startServer(t, 'serve', TAPS);
  const page = await enterInFirefox(t, url);
  await play(page, 5);
  const verdict = await page.evaluate(() => tickroom.submit());
  assert.equal(verdict.score, 10);

  // The file has the hash that Firefox reached as it played.
  const file = join(temporaryFolder(), 'run.replay');
  writeFileSync(file, Buffer.from(await page.evaluate(() => [...tickroom.run.serialize()])));
  assert.equal(report('replay', file, TAPS).sameState, true);
});
