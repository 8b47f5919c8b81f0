// The horde example, played as people play it.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { enter, launch, newDevice, PHONE } from './support/browser.mjs';
import { copyGame, edit, ROOT, startServer } from './support/tickroom.mjs';

const HORDE = join(ROOT, 'examples/horde');

test('a player builds, shoots, falls and is revived by a bot, under a name that stays text', async (t) => {
  const game = copyGame(HORDE);
  edit(game, 'view.ts', '<typeof game>({', "<typeof game>({ name: '<b>Ada</b>',");
  // The waves are empty, and a shot costs the shooter all their health.
  edit(game, 'game.ts', 'waveGrowth: 250', 'waveGrowth: 0');
  edit(game, 'steps.ts', 'shoot(self, world);', 'shoot(self, world); self.health = 0;');
  const { url } = await startServer(t, 'dev', game);
  const page = await enter(await newDevice(await launch(t)), url);
  await page.locator('#team .name', { hasText: '<b>Ada</b>' }).waitFor();

  await page.waitForFunction(() => tickroom.shared.wave > 0);
  await page.keyboard.press('KeyE');
  await page.waitForFunction(() => tickroom.all('barricade').some((one) => !one.provisional));

  await page.mouse.move(100, 300);
  await page.mouse.down();
  await page.waitForFunction(() => tickroom.me?.kind === 'fallen');
  await page.mouse.up();
  await page.waitForFunction(() => tickroom.me?.kind === 'hero' && tickroom.me.health >= 60);
});

test('on a phone, mobs find a lone player, who blasts some and is then overrun', async (t) => {
  const game = copyGame(HORDE);
  // Small waves, which any machine keeps up with, and a blast that leaves most of a wave alive.
  edit(game, 'game.ts', 'waveGrowth: 250', 'waveGrowth: 60');
  edit(game, 'game.ts', 'blastRadius: 4.5', 'blastRadius: 1.5');
  edit(game, 'game.ts', 'keep: 4', 'keep: 1');
  edit(game, 'game.ts', 'companions: 1', 'companions: 0');
  // The player cannot fall before the tap has come, however slow the browser is.
  edit(game, 'mobs.ts', '- damage', '- (hero.blastReady > 0 ? 50 : hero.health > 99 ? 1 : 0)');
  const { url } = await startServer(t, 'dev', game);
  const page = await enter(await newDevice(await launch(t), PHONE), url);

  await page.waitForFunction(() => tickroom.me.hurtAt > 0);
  await page.tap('#blast');
  await page.waitForFunction(() => tickroom.roster[0].kills > 0);
  await page.locator('#results').waitFor();
  assert.match(await page.textContent('#outcome'), /^Overrun in wave \d+$/);
});

test('the companion does as it is asked, and the director plans the next wave', async (t) => {
  const game = copyGame(HORDE);
  edit(game, 'game.ts', 'waveGrowth: 250', 'waveGrowth: 0');
  edit(game, 'rules.ts', 'PLANNING_SECONDS = 15', 'PLANNING_SECONDS = 1');
  const { url } = await startServer(t, 'dev', game);
  const page = await enter(await newDevice(await launch(t)), url);
  await page.waitForFunction(() => tickroom.shared.plan.pressure === 4);

  await page.getByText(/Ask .Sage/).click();
  await page.getByRole('button', { name: 'Hold west' }).click();
  await page.getByRole('log').getByText('On it.').waitFor();
  const [x, y] = JSON.parse(readFileSync(join(game, 'map.json'))).spots.posts[0];
  await page.waitForFunction(
    (post) => {
      const { pos } = tickroom.get(tickroom.roster.find((seat) => seat.companion).body);
      return Math.hypot(pos.x - post.x, pos.y - post.y) < 2;
    },
    { x, y },
  );
});
