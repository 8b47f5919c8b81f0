// `dev --lan`: a phone plays at a plain address on a home network, which is no secure context.
// The file runs itself again in a network namespace of its own, which has such an address.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { enter, launch, newDevice, PHONE, untilReloaded, whereabouts } from './support/browser.mjs';
import { score, TAPS } from './support/solo.mjs';
import { COINS, copyGame, edit, startServer } from './support/tickroom.mjs';

const ADDRESS = '192.168.7.2';

async function onPhone(t, game) {
  const server = await startServer(t, 'dev', game, ['--lan']);
  const [, url] = await server.printed(/on your network: (\S+)\s/);
  const browser = await launch(t, ['--no-proxy-server']);
  const phone = await enter(await newDevice(browser, PHONE), url);
  assert.deepEqual(await phone.evaluate(() => [location.hostname, isSecureContext]), [
    ADDRESS,
    false,
  ]);
  return { server, browser, phone };
}

if (networkInterfaces().lo?.some(({ address }) => address === ADDRESS)) {
  test('a phone joins the desktop, keeps its saves, and follows an edit', async (t) => {
    const game = copyGame(COINS);
    const { server, browser, phone } = await onPhone(t, game);
    const desktop = await enter(await newDevice(browser), server.url);
    assert.equal((await whereabouts(desktop)).room, (await whereabouts(phone)).room);
    const kept = await phone.evaluate(async () => {
      const { saves } = await import('./_tickroom/client.js');
      await saves.set('level', 7);
      await saves.flush();
      return (await saves.get('level')).value;
    });
    assert.equal(kept, 7);
    await untilReloaded(phone, () => edit(game, 'index.html', '<title>', '<title>New '));
  });

  test('a phone plays and submits a solo run', async (t) => {
    const { phone } = await onPhone(t, copyGame(TAPS));
    assert.equal((await score(phone, 2)).score, 4);
  });
} else {
  test('games play at a home network address', { skip: process.platform !== 'linux' }, () => {
    const script = `PATH=$PATH:/sbin; unset NODE_TEST_CONTEXT
      ip link set lo up && ip address add ${ADDRESS}/24 dev lo && exec "$0" "$1"`;
    const args = ['-rn', 'sh', '-c', script, process.execPath, fileURLToPath(import.meta.url)];
    const { status, stdout, stderr } = spawnSync('unshare', args, { encoding: 'utf8' });
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /pass 2/);
  });
}
