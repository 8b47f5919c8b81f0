// A whole site as docs/production.md sets it up: on its own TLS, and behind nginx under a sub-path.

import assert from 'node:assert/strict';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import {
  enter,
  launch,
  newDevice,
  untilBothSeeBodyAlike,
  whereabouts,
} from './support/browser.mjs';
import { freePort, fromManual, makeCertificate, startNginx } from './support/https.mjs';
import { exportGame, serveFiles } from './support/links.mjs';
import { addAuthenticator, KEEPER, valueOf, visit, whoIs } from './support/players.mjs';
import { score, TAPS, untilEnd } from './support/solo.mjs';
import { copyGame, run, temporaryFolder, WALKER } from './support/tickroom.mjs';

const DUEL = {
  'game.ts': `import { defineGame } from 'tickroom';
    export const game = defineGame({ match: { preset: 'duel', scoreTarget: 3 } });`,
  'index.html': `<script type="module">
    import { matchmake } from 'tickroom/client';
    await matchmake();
  </script>`,
};

/** Each returns the server's config file and the site's address. */
const SETUPS = {
  async 'on its own TLS'(_, certificates) {
    const port = await freePort();
    const config = fromManual('TLS', 'toml', {
      '0.0.0.0:443': `127.0.0.1:${port}`,
      '/etc/letsencrypt/live/games.example.com': certificates,
      'games.example.com': `localhost:${port}`,
    });
    return { config, site: `https://localhost:${port}/` };
  },

  async 'behind nginx under a sub-path'(t, certificates) {
    const [front, back] = await Promise.all([freePort(), freePort()]);
    const nginx = fromManual('Behind a proxy', 'nginx', {
      ':7420': `:${back}`,
      'listen 443': `listen 127.0.0.1:${front}`,
      '/etc/letsencrypt/live/example.com': certificates,
    });
    await startNginx(t, nginx);
    const config = fromManual('Behind a proxy', 'toml', {
      ':7420': `:${back}`,
      'example.com': `localhost:${front}`,
    });
    return { config, site: `https://localhost:${front}/play/` };
  },
};

async function serveSite(t, config, elsewhere) {
  const games = temporaryFolder();
  for (const game of [WALKER, TAPS, KEEPER]) {
    cpSync(copyGame(game), join(games, basename(game)), { recursive: true });
  }
  mkdirSync(join(games, 'duel'));
  for (const [name, text] of Object.entries(DUEL)) writeFileSync(join(games, 'duel', name), text);
  writeFileSync(join(games, 'tickroom.toml'), config);
  const server = await run(['serve', games, '--allow-origin', new URL(elsewhere).origin]);
  t.after(() => server.stop());
  await server.printed(/listening on/);
  return server;
}

for (const [name, setUp] of Object.entries(SETUPS)) {
  test(`a site ${name}`, async (t) => {
    const certificate = makeCertificate();
    const { config, site } = await setUp(t, certificate.folder);
    const exported = await serveFiles(t, (await exportGame(WALKER, site)).out);
    const server = await serveSite(t, config, exported.url);
    const browser = await launch(t, certificate.flags);
    const open = async (url, status) => enter(await newDevice(browser), url, status);

    await t.test('lists its games, redirects, and seats a friend by a link', async () => {
      const ada = await visit(await newDevice(browser), site.replace(/\/$/, ''));
      await ada.getByRole('link', { name: 'walker' }).click();
      await ada.getByText('Walking').waitFor();
      const bob = await open(`${site}walker?room=den`);
      assert.equal(bob.url(), `${site}walker/?room=den`);
      const cy = await open(await bob.evaluate(() => tickroom.invitation));
      assert.deepEqual(await whereabouts(cy), { room: 'den', seat: 1 });
      await cy.evaluate(() => tickroom.input({ hop: true }));
      await bob.waitForFunction(() => tickroom.all('walker').some(({ hops }) => hops === 1));
      await untilBothSeeBodyAlike(cy, bob);
    });

    await t.test('matches two players from the queue', async () => {
      const pages = [];
      while (pages.length < 2) pages.push(await visit(await newDevice(browser), `${site}duel/`));
      const roomOf = (page) => page.waitForFunction(() => globalThis.tickroom?.id);
      const rooms = await Promise.all(pages.map(async (it) => (await roomOf(it)).jsonValue()));
      assert.match(rooms[0], /^~match/);
      assert.equal(rooms[0], rooms[1]);
    });

    await t.test('keeps a save, and gives it to a device that has the passkey', async () => {
      const laptop = await visit(await newDevice(browser), `${site}keeper/`);
      const passkeys = await addAuthenticator(laptop);
      await laptop.evaluate(() => saves.set('level', 7).then(() => saves.flush()));
      await laptop.evaluate(() => player.addPasskey('Laptop'));
      assert.ok((await laptop.evaluate(() => friends.link())).startsWith(`${site}keeper/?friend=`));

      const phone = await visit(await newDevice(browser), `${site}keeper/`);
      await addAuthenticator(phone, await passkeys());
      await phone.evaluate(() => player.signIn());
      assert.equal((await whoIs(phone)).id, (await whoIs(laptop)).id);
      assert.equal(await valueOf(phone, 'level'), 7);
    });

    await t.test('verifies a solo run, and plays its replay', async () => {
      const verdict = await score(await open(`${site}taps/`), 2);
      assert.equal(verdict.score, 4);
      const viewer = await visit(await newDevice(browser), verdict.link);
      await untilEnd(viewer);
      assert.ok(viewer.url().startsWith(`${site}taps/_tickroom/editions/`), viewer.url());
    });

    await t.test('is the rendezvous of an export', async () => {
      const host = await open(exported.url);
      const guest = await open(await host.evaluate(() => tickroom.link.url));
      assert.equal((await whereabouts(guest)).seat, 1);
    });

    await t.test('has a console that links to the public address', async () => {
      const [, link] = await server.printed(/console (http\S+)\s/);
      const page = await visit(await newDevice(browser), link);
      await page.locator(`a[href="${site}walker/"]`).waitFor();
    });
  });
}
