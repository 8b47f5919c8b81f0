// The `vite` template: a view that a bundler builds, on another origin than the game's server.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { enter, launch, newDevice, PHONE, untilReloaded } from './support/browser.mjs';
import { newShell } from './support/install.mjs';
import { serveFiles } from './support/links.mjs';
import { BINARY, edit, startServer } from './support/tickroom.mjs';

function newGame() {
  const shell = newShell(dirname(BINARY));
  shell.run('tickroom new hill --template vite && cd hill && npm install');
  return { shell, game: join(shell.home, 'hill') };
}

/** Serves `served`, and hosts what Vite builds of the project. Returns the page's address. */
async function publish(t, { shell, game }, served = game) {
  const site = await serveFiles(t, join(game, '.site'));
  const server = await startServer(t, 'serve', served, [
    '--allow-origin',
    new URL(site.url).origin,
  ]);
  shell.run(`VITE_GAME_URL=${server.url} npm run build`, 'hill');
  return site.url;
}

test('a desktop and a phone play a round from static files', async (t) => {
  const project = newGame();
  const { shell, game } = project;
  assert.throws(() => shell.run('npm run build', 'hill'), /Set VITE_GAME_URL/);
  edit(
    game,
    'game.ts',
    'seconds: 30, breakSeconds: 5',
    'seconds: 5, breakSeconds: 60, minPlayers: 2',
  );
  edit(game, 'game.ts', 'keep: 3', 'keep: 1');
  // So wide that both start on it, however slow the machine is.
  edit(game, 'game.ts', 'hillRadius: 2, hillSeconds: 5', 'hillRadius: 9, hillSeconds: 600');
  const url = await publish(t, project);
  const check = ['check', game, '--url', url, '--ticks', '100', '--seconds', '0'];
  const { stdout, stderr } = await promisify(execFile)(BINARY, check);
  assert.match(stdout, /not waited for\nhill passed/);
  assert.match(stderr, /its build is not compared/);

  const browser = await launch(t);
  const desktop = await enter(await newDevice(browser), url);
  const phone = await enter(await newDevice(browser, PHONE), url);
  const from = await desktop.evaluate(() => ({ id: tickroom.me.id, x: tickroom.me.pos.x }));
  await desktop.keyboard.down('ArrowLeft');
  await phone.waitForFunction(({ id, x }) => tickroom.get(id).pos.x < x - 1, from);
  for (const page of [desktop, phone]) {
    await page.getByText('Next round in').waitFor();
    const scores = await page.evaluate(() => tickroom.round.results.map((it) => it.score > 0));
    assert.deepEqual(scores, [true, true]);
  }

  const assets = join(game, '.site/assets');
  const built = readdirSync(assets).map((name) => readFileSync(join(assets, name), 'utf8'));
  assert.doesNotMatch(built.join(''), /hillSeconds/, 'the rules are in the bundle');
});

test('a view that only a bundler can build works with the game in a folder of its own', async (t) => {
  const project = newGame();
  const { game } = project;
  const inner = join(game, 'summit');
  mkdirSync(inner);
  for (const file of ['game.ts', 'steps.ts', 'rules.ts', 'map.json']) {
    renameSync(join(game, file), join(inner, file));
  }
  edit(
    game,
    'view.ts',
    'import { openRoom }',
    "import './style.css';\nimport { openRoom, player }",
  );
  edit(
    game,
    'view.ts',
    'const canvas',
    'document.title = (await player.get()).name;\nconst canvas',
  );

  const page = await enter(await newDevice(await launch(t)), await publish(t, project, inner));
  // `player` is fetched on demand, so it is a chunk of its own.
  await page.waitForFunction(() => tickroom.roster.some((seat) => seat.name === document.title));
});

test("under Vite's dev server, a save of the view or of the steps reaches the page", async (t) => {
  const { shell, game } = newGame();
  const server = await startServer(t, 'dev', game, ['--allow-origin', '*']);
  shell.env.VITE_GAME_URL = server.url;
  const url = await shell.start(t, 'npm run dev:view -- --port 0', 'hill');
  const page = await enter(await newDevice(await launch(t)), url);

  edit(game, 'draw.ts', 's left', 's to go');
  await page.getByText('s to go').waitFor();
  await untilReloaded(page, () =>
    edit(game, 'steps.ts', 'world.slide', 'self.heading = 1;\nworld.slide'),
  );
  await page.waitForFunction(() => Math.abs(globalThis.tickroom?.me?.heading - 1) < 0.01);
});

test('a check plays on a site that has its page at every address', async (t) => {
  const { shell, game } = newGame();
  const server = await startServer(t, 'serve', game, ['--allow-origin', '*']);
  shell.env.VITE_GAME_URL = server.url;
  const site = await shell.start(t, 'npm run dev:view -- --port 0', 'hill');
  const url = new URL('/play/hill/', site).href;
  const check = ['check', game, '--url', url, '--ticks', '100', '--seconds', '0'];
  const { stdout, stderr } = await promisify(execFile)(BINARY, check);
  assert.match(stdout, /hill passed/);
  assert.match(stderr, /serves a page, and no game, so its build is not compared/);
});
