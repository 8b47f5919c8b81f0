// The browsers of `tickroom check`: what they report, where they play, and what they leave behind.

import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { freePort, startNginx } from './support/https.mjs';
import {
  BINARY,
  COINS,
  copyGame,
  edit,
  startServer,
  temporaryFolder,
} from './support/tickroom.mjs';

function shortGame() {
  const game = copyGame(COINS);
  edit(game, 'game.ts', 'seconds: 60, breakSeconds: 8', 'seconds: 5, breakSeconds: 2');
  return game;
}

async function check(args, env = process.env) {
  const running = promisify(execFile)(BINARY, ['check', ...args, '--ticks', '400', '--json'], {
    env,
  });
  const { stdout, stderr, code = 0 } = await running.catch((failure) => failure);
  const report = JSON.parse(stdout);
  assert.equal(report.ok, code === 0, stderr);
  assert.ok(report.games, report.error);
  return report.games[0];
}

const codes = ({ problems }) => problems.map(({ code }) => code);

test('a desktop and a phone see a round finish, on a server that is then stopped', async () => {
  const [shots, TMPDIR] = [temporaryFolder(), temporaryFolder()];
  const { problems, browsers } = await check([shortGame(), '--shots', shots], {
    ...process.env,
    TMPDIR,
  });
  assert.deepEqual(problems, []);
  assert.equal(browsers.server, 'own');
  const [desktop, phone] = browsers.pages;
  assert.equal(desktop.room, phone.room);
  assert.notEqual(desktop.seat, phone.seat);
  for (const page of browsers.pages) {
    assert.ok(page.secondsToSeat > 0 && page.framesPerSecond > 0 && page.linkHeld, page.device);
  }
  assert.ok(browsers.roundSeconds > 0);
  const widths = readdirSync(shots).map((name) => readFileSync(join(shots, name)).readUInt32BE(16));
  assert.deepEqual(widths, [1280, 1280, 390, 390]);
  await assert.rejects(fetch(browsers.url));
  assert.deepEqual(readdirSync(TMPDIR), []);
});

test('it plays on the dev server, and on the live site only when asked', async (t) => {
  const game = shortGame();
  const live = await startServer(t, 'serve', game);
  writeFileSync(join(game, 'tickroom.toml'), `public-url = '${new URL('..', live.url)}'`);
  const dev = await startServer(t, 'dev', game);
  for (const [args, server, url] of [
    [[game, '--shots', join(game, 'shots')], 'dev', dev.url],
    [[game, '--live'], 'live', live.url],
    [[live.url], 'given', live.url],
  ]) {
    const { problems, browsers } = await check([...args, '--seconds', '0']);
    assert.deepEqual([problems, browsers.server, browsers.url], [[], server, url]);
  }
  assert.equal((await fetch(`${dev.url}shots/coins-phone-end.png`)).status, 404);
  edit(game, 'index.html', '<title>', '<title>New ');
  assert.deepEqual(codes(await check([game, '--live', '--seconds', '0'])), ['other-build']);
});

test('a proxy that drops upgrades is named by the check, by load and by the server', async (t) => {
  const [game, port] = [shortGame(), await freePort()];
  const server = await startServer(t, 'serve', game);
  const { origin } = new URL(server.url);
  await startNginx(t, `server { listen 127.0.0.1:${port}; location / { proxy_pass ${origin}; } }`);
  const url = `http://127.0.0.1:${port}/coins/`;

  const { problems } = await check([game, '--url', url, '--seconds', '0']);
  assert.match(problems.map(({ remedy }) => remedy).join(), /Upgrade/);
  const load = ['load', url, '--players', '1', '--seconds', '1', '--patience', '1'];
  await assert.rejects(promisify(execFile)(BINARY, load), { stderr: /Upgrade/ });
  await server.printed(/Upgrade/);
});

test('a menu is clicked through, and errors and separate rooms are problems', async () => {
  const game = shortGame();
  writeFileSync(
    join(game, 'index.html'),
    '<!doctype html><button data-check>Play</button><script type="module" src="./view.ts"></script>',
  );
  writeFileSync(
    join(game, 'view.ts'),
    `import { openRoom } from 'tickroom/client';

    type Unused = never;
    document.querySelector('button').onclick = async () => {
      await openRoom({ room: 'for ' + screen.width });
      throw new Error('The view is broken');
    };`,
  );
  const checked = await check([game]);
  assert.deepEqual(codes(checked), ['console', 'room']);
  const { message, file, line } = checked.problems[0];
  assert.match(message, /^desktop and phone: Error: The view is broken/);
  assert.deepEqual([file, line], ['view.ts', 6]);
});

async function waiting(t, args, env = process.env) {
  const child = spawn(BINARY, ['check', ...args, '--ticks', '400', '--json'], { env });
  t.after(() => child.kill());
  let [stdout, stderr] = ['', ''];
  child.stdout.on('data', (text) => (stdout += text));
  const closed = once(child, 'close').then(() => JSON.parse(stdout));
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => /wait for the round/.test((stderr += text)) && resolve());
    child.on('close', () => reject(new Error(stdout + stderr)));
  });
  return { child, closed };
}

test('a link that drops, and a round that does not end, are problems', async (t) => {
  const game = copyGame(COINS);
  const server = await startServer(t, 'serve', game);
  assert.deepEqual(codes(await check([server.url, '--seconds', '4'])), ['round']);
  const { closed } = await waiting(t, [server.url]);
  await server.stop();
  const [checked] = (await closed).games;
  assert.deepEqual(
    codes(checked).filter((code) => code !== 'console'),
    ['link', 'link'],
  );
});

test('a signal leaves no browser and no folder behind', async (t) => {
  const TMPDIR = temporaryFolder();
  const { child, closed } = await waiting(t, [copyGame(COINS)], { ...process.env, TMPDIR });
  child.kill();
  assert.match((await closed).error, /stopped/);
  assert.deepEqual(readdirSync(TMPDIR), []);
  await assert.rejects(promisify(execFile)('pgrep', ['-f', TMPDIR]), { code: 1 });
});
