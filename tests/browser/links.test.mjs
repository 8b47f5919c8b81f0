// Exported games in real browsers, with no game server.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  enter,
  overlay,
  setHidden,
  untilBothSeeBodyAlike,
  untilReloaded,
  untilStatus,
  untilTicksPass,
} from './support/browser.mjs';
import { exportGame, publish, startCoturn, startRendezvous, untilRoute } from './support/links.mjs';
import { COINS, ROOT, WALKER, copyGame, edit } from './support/tickroom.mjs';

const seatOf = (page) => page.evaluate(() => tickroom.seat);
const hostsAmong = (pages) =>
  Promise.all(pages.map((page) => page.evaluate(() => tickroom.link.isHost)));

/** Moves `page`'s body, and waits until `other` sees it there. */
async function walk(page, other) {
  const before = await page.evaluate(() => (tickroom.input({ x: 1 }), tickroom.me.pos.x));
  await page.waitForFunction((x) => tickroom.me.pos.x > x + 0.5, before);
  await page.evaluate(() => tickroom.input({ x: 0 }));
  assert.ok((await untilBothSeeBodyAlike(page, other)).x > before);
}

test('three players go direct, tell no server their secret, and play on when the rendezvous dies', async (t) => {
  const { site, rendezvous, newPlayer } = await publish(t, WALKER);
  const [device, frames] = [await newPlayer(), []];
  device.on('page', (page) =>
    page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => frames.push(payload))),
  );
  const ada = await enter(device, site.url);
  const link = await ada.evaluate(() => tickroom.link.url);
  const [bob, cy] = [await enter(device, link), await enter(await newPlayer(), link)];
  await Promise.all([bob, cy].map((page) => untilRoute(page, 'direct')));
  assert.deepEqual(await Promise.all([ada, bob, cy].map(seatOf)), [0, 1, 2]);
  assert.deepEqual(await hostsAmong([ada, bob, cy]), [true, false, false]);

  const [secret, told] = [
    link.split('#link=')[1],
    Buffer.concat([...frames, Buffer.from(site.asked.join())]),
  ];
  assert.ok(frames.length > 4);
  for (const word of [secret, Buffer.from(secret, 'hex'), 'candidate', 'Player 2'])
    assert.ok(!told.includes(word));

  await rendezvous.stop('SIGKILL');
  await ada.waitForFunction(() => tickroom.link.trouble === 'offline');
  await walk(bob, cy);
  assert.equal(await cy.evaluate(() => tickroom.epoch), await ada.evaluate(() => tickroom.epoch));
});

test('with direct paths blocked, players go through coturn', async (t) => {
  const prepare = () => {
    globalThis.RTCPeerConnection = class extends RTCPeerConnection {
      constructor(settings) {
        super({ ...settings, iceTransportPolicy: 'relay' });
      }
    };
  };
  const { gather, rendezvous } = await publish(t, WALKER, {
    options: await startCoturn(t),
    prepare,
  });
  const [ada, bob] = await gather(2);
  await untilRoute(bob, 'turn');
  await rendezvous.stop('SIGKILL');
  await walk(bob, ada);
});

test('with no WebRTC, players go through the rendezvous, and follow it when it moves', async (t) => {
  const prepare = () => delete globalThis.RTCPeerConnection;
  const { gather, rendezvous, exported } = await publish(t, WALKER, { prepare });
  const [ada, bob, cy] = await gather(3);
  await untilRoute(bob, 'rendezvous');
  await walk(bob, cy);

  const { url } = await startRendezvous(t);
  writeFileSync(join(exported.out, 'rendezvous.json'), JSON.stringify({ url }));
  await rendezvous.stop('SIGKILL');
  await untilTicksPass(ada, 60);
  await Promise.all(
    [ada, bob, cy].map((page) =>
      page.waitForFunction(() => tickroom.roster.every((seat) => !seat.away)),
    ),
  );
  await walk(cy, ada);
  assert.equal((await hostsAmong([ada, bob, cy])).filter(Boolean).length, 1);
});

test('a direct path that goes dead is gone round, with no new host', async (t) => {
  const prepare = () => {
    const { send } = RTCDataChannel.prototype;
    RTCDataChannel.prototype.send = function (data) {
      if (!globalThis.isCut) send.call(this, data);
    };
  };
  const pages = await (await publish(t, WALKER, { prepare })).gather(2);
  await untilRoute(pages[1], 'direct');
  await Promise.all(pages.map((page) => page.evaluate(() => (globalThis.isCut = true))));
  await untilRoute(pages[1], 'rendezvous');
  await walk(pages[1], pages[0]);
  assert.deepEqual(await hostsAmong(pages), [true, false]);
});

test('a round goes on when its host is killed, hidden or reloaded, with everyone in their seats', async (t) => {
  const [ada, bob, cy] = await (await publish(t, COINS)).gather(3);
  await cy.waitForFunction(() => tickroom.round.phase === 'live');
  const look = (page) =>
    page.evaluate(() => [
      tickroom.seat,
      tickroom.round.number,
      tickroom.me.id,
      tickroom.roster.length,
    ]);
  const [before, epoch] = [
    await Promise.all([bob, cy].map(look)),
    await cy.evaluate(() => tickroom.epoch),
  ];

  const debug = await ada.context().newCDPSession(ada);
  void debug.send('Page.crash').catch(() => {});
  for (const page of [bob, cy]) {
    await page.waitForFunction(
      (old) => tickroom.epoch > old && tickroom.status === 'playing',
      epoch,
    );
  }
  assert.deepEqual(await Promise.all([bob, cy].map(look)), before);

  const [host, other] = (await hostsAmong([bob]))[0] ? [bob, cy] : [cy, bob];
  await setHidden(host, true);
  await other.waitForFunction(() => tickroom.link.isHost);
  await setHidden(host, false);
  await untilTicksPass(host, 10);
  await untilReloaded(other, () => other.reload());
  await untilStatus(host, 'playing');
  assert.deepEqual(await hostsAmong([host, other]), [true, false]);
  assert.deepEqual(await Promise.all([bob, cy].map(look)), before);
});

test('a wrong secret gets nowhere, even on the right topic, and a broken link says so', async (t) => {
  const { gather, newPlayer, site } = await publish(t, WALKER);
  const [ada] = await gather(1);
  const topic = await ada.evaluate(async () => {
    const secret = Uint8Array.from(location.hash.slice(6).match(/../g), (hex) => parseInt(hex, 16));
    const key = await crypto.subtle.importKey('raw', secret, 'HKDF', false, ['deriveBits']);
    const info = new TextEncoder().encode('tickroom link topic');
    return [
      ...new Uint8Array(
        await crypto.subtle.deriveBits(
          { name: 'HKDF', hash: 'SHA-256', salt: new Uint8Array(), info },
          key,
          128,
        ),
      ),
    ];
  });
  const [device, heard] = [await newPlayer(), []];
  await device.addInitScript(
    (bytes) =>
      crypto.subtle && (crypto.subtle.deriveBits = async () => new Uint8Array(bytes).buffer),
    topic,
  );
  device.on('page', (page) =>
    page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => heard.push(payload)),
    ),
  );
  const eve = await enter(device, `${site.url}#link=${'5'.repeat(32)}`);
  assert.ok(heard.some(Buffer.isBuffer), 'they did meet');
  assert.deepEqual(await hostsAmong([ada, eve]), [true, true]);
  assert.equal(await ada.evaluate(() => tickroom.roster.length), 1);

  const page = await (await newPlayer(undefined, /cut short/)).newPage();
  for (const broken of ['#link=555', '?room=link']) {
    await page.goto(site.url + broken);
    await overlay(page).getByText('cut short').waitFor();
  }
  await untilReloaded(page, () => page.getByRole('button', { name: 'Go to the game' }).click());
});

test('a player on another build is told so, as is the room, and one reload each mends it', async (t) => {
  const game = copyGame(WALKER);
  const { gather, newPlayer, exported, rendezvous } = await publish(t, game);
  const [ada] = await gather(1);
  await ada.evaluate(() => navigator.serviceWorker.ready);
  edit(game, 'rules.ts', 'export default', 'const other = 1;\nexport default');
  await exportGame(game, rendezvous.url, exported.out);
  const bob = await (await newPlayer(undefined, /another version/)).newPage();
  await bob.goto(await ada.evaluate(() => tickroom.link.url));
  await overlay(bob).getByText('another version').waitFor();
  await ada.waitForFunction(() => tickroom.link.trouble === 'otherBuild');
  assert.equal(await ada.evaluate(() => tickroom.roster.length), 1);

  await untilReloaded(ada, () => ada.reload({ waitUntil: 'commit' }));
  await untilReloaded(bob, () => bob.getByRole('button', { name: 'Try again' }).click());
  assert.equal(await seatOf(bob), 1);
});

test("a game's own invitation works, and a round outlasts everyone reloading, whatever the address has become", async (t) => {
  const { gather, newPlayer } = await publish(t, COINS);
  const [ada] = await gather(1);
  const bob = await enter(await newPlayer(), await ada.locator('#invite-link').inputValue());
  const look = (page) =>
    page.evaluate(() => [
      tickroom.invitation,
      tickroom.seat,
      tickroom.me.id,
      tickroom.round.endsAt,
    ]);
  await bob.waitForFunction(() => tickroom.round.phase === 'live' && tickroom.me);
  await untilTicksPass(bob, 20);
  const before = await Promise.all([ada, bob].map(look));
  await bob.evaluate(() => (location.hash = 'help'));
  await Promise.all([ada, bob].map((page) => untilReloaded(page, () => page.reload())));
  for (const page of [ada, bob])
    await page.waitForFunction(
      () =>
        tickroom.status === 'playing' && tickroom.me && tickroom.roster.every((seat) => !seat.away),
    );
  assert.deepEqual(await Promise.all([ada, bob].map(look)), before);
});

test('it can be installed, and reloads with no network to play with bots', async (t) => {
  const { gather, site, rendezvous } = await publish(t, COINS);
  const [page] = await gather(1);
  await page.evaluate(() => navigator.serviceWorker.ready);
  const debug = await page.context().newCDPSession(page);
  const { installabilityErrors } = await debug.send('Page.getInstallabilityErrors');
  assert.deepEqual(
    installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito'),
    [],
  );

  site.stop();
  await rendezvous.stop();
  await untilReloaded(page, () => page.reload());
  await page.waitForFunction(
    () => tickroom.round.phase === 'live' && tickroom.roster.some((seat) => seat.driver === 'bot'),
  );
  await page.evaluate(() => tickroom.link.showInvite());
  await page.getByText('this device is offline').waitFor();
  assert.deepEqual(
    site.asked.filter((url) => url.includes('/players/')),
    [],
  );
});

test('a solo game plays from an export', async (t) => {
  const { site, newPlayer } = await publish(t, join(ROOT, 'tests/browser/games/taps'));
  const page = await enter(await newPlayer(), site.url);
  await untilTicksPass(page, 5);
  assert.equal(await page.evaluate(() => tickroom.run.ranked), false);
});

test("in a frame the invite is the frame's address, and an insecure page says why it has none", async (t) => {
  const { site, newPlayer, exported } = await publish(t, WALKER);
  const page = await (await newPlayer()).newPage();
  writeFileSync(
    join(exported.out, 'outer.html'),
    `<iframe src="${site.url}" width="600" height="560"></iframe>`,
  );
  await page.goto(`${site.url.replace('127.0.0.1', 'localhost')}outer.html`);
  const frame = page.frames()[1];
  await untilStatus(frame, 'playing');
  await frame.getByRole('button', { name: 'Invite' }).click();
  const link = await frame.getByRole('textbox', { name: 'Invite' }).inputValue();
  assert.ok(link.startsWith(`${site.url}#link=`));
  assert.equal(await seatOf(await enter(await newPlayer(), link)), 1);

  const plain = await (await newPlayer()).newPage();
  await plain.route('http://plain.test/**', async (route) => {
    const url = route.request().url().replace('http://plain.test', new URL(site.url).origin);
    await route.fulfill({ response: await route.fetch({ url }) });
  });
  await plain.goto(link.replace(new URL(link).origin, 'http://plain.test'));
  await untilStatus(plain, 'playing');
  await plain.getByText('not a secure context').waitFor();
});

test('a tab that comes back under another name has that name', async (t) => {
  const game = copyGame(WALKER);
  writeFileSync(
    join(game, 'view.ts'),
    "import { openRoom } from 'tickroom/client';\nawait openRoom({ name: localStorage.name });",
  );
  const [ada, bob] = await (await publish(t, game)).gather(2);
  await bob.evaluate(() => (localStorage.name = 'Bob'));
  await untilReloaded(bob, () => bob.reload());
  await ada.waitForFunction(
    () => tickroom.roster.map(({ name }) => name).join() === 'Player 1,Bob',
  );
});
