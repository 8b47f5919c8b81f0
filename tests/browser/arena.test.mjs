// The arena example: two people duel with keys and a mouse.

import assert from 'node:assert/strict';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { enter, launch, newDevice, untilBothSeeBodyAlike } from './support/browser.mjs';
import { copyGame, edit, ROOT, startServer } from './support/tickroom.mjs';

/** Every pixel is drawn by the processor. */
const SMALL = { viewport: { width: 320, height: 280 } };
const BOB = '<i>Bob</i>';

/** The arena with no bots, no walls and no healing, and two starts that face each other. */
function duellingGround() {
  const game = copyGame(join(ROOT, 'examples/arena'));
  symlinkSync(join(ROOT, 'node_modules'), join(game, 'node_modules'), 'junction');
  edit(game, 'game.ts', 'bots: {', '// bots: {');
  edit(game, 'rules.ts', 'self.health += 1', 'self.health += 0');
  edit(game, 'rules.ts', 'COVER_DECAY = 7', 'COVER_DECAY = 0');
  const map = JSON.parse(readFileSync(join(game, 'map.json'), 'utf8'));
  Object.assign(map, { boxes: [], polygons: [map.polygons[0]] });
  map.spots.start = [5, -5].map((z) => [0, 1, z]);
  writeFileSync(join(game, 'map.json'), JSON.stringify(map));
  return game;
}

/** Opens the page, clicks Play, and keeps the effects that reach it in `seen`. */
async function play(t, url, name) {
  const saved = { origin: new URL(url).origin, localStorage: [{ name: 'name', value: name }] };
  const device = await newDevice(await launch(t), { ...SMALL, storageState: { origins: [saved] } });
  const page = await enter(device, url);
  await page.evaluate(() => {
    globalThis.seen = [];
    for (const effect of ['shot', 'land', 'boom']) tickroom.on(effect, (one) => seen.push(one));
  });
  await page.click('#play');
  await page.waitForFunction(() => document.pointerLockElement && tickroom.me?.grounded);
  return page;
}

/** Does something until it has worked: on a busy machine an action can be too late for the host. */
async function repeat(page, action, done, argument) {
  for (let tries = 1; ; tries++) {
    await action();
    try {
      return await page.waitForFunction(done, argument, { timeout: 3000 });
    } catch (error) {
      if (tries === 10) throw error;
    }
  }
}

async function click(page) {
  await page.mouse.down();
  await page.mouse.up();
}

/** Presses a weapon's key, and waits until the host agrees, as `other` is told. */
async function select(page, slot, other) {
  const isHeld = (wanted) =>
    tickroom.all('fighter').some((one) => one !== tickroom.me && one.weapon === wanted);
  await repeat(other, () => page.keyboard.press(`Digit${slot + 1}`), isHeld, slot);
}

function aimAtOther(page) {
  return page.evaluate(() => {
    const { pos } = tickroom.all('fighter').find((fighter) => fighter !== tickroom.me);
    const [x, z] = [pos.x - tickroom.me.pos.x, pos.z - tickroom.me.pos.z];
    tickroom.input({ yaw: Math.atan2(-x, -z), pitch: Math.atan2(-0.7, Math.hypot(x, z)) });
  });
}

function fireUntilConfirmed(page, struck) {
  const confirmed = (wanted) => seen.some((shot) => shot.confirms && shot.struck === wanted);
  return repeat(page, () => click(page), confirmed, struck);
}

const health = (page) => page.evaluate(() => tickroom.me.health);

test('two people move, shoot, reload, build cover and score a kill', async (t) => {
  const { url } = await startServer(t, 'serve', duellingGround());
  const ada = await play(t, url, 'Ada');
  const bob = await play(t, url, BOB);

  await t.test('each sees the other run, turn and jump', async () => {
    await ada.keyboard.down('KeyW');
    await ada.waitForFunction(() => tickroom.me.pos.z < 4.9);
    await ada.keyboard.up('KeyW');
    await ada.waitForFunction(() => tickroom.me.vel.z === 0);
    await untilBothSeeBodyAlike(ada, bob);
    await bob.waitForFunction(() => tickroom.all('fighter').every(({ pos }) => pos.z < 4.9));

    await ada.mouse.move(300, 100);
    await bob.waitForFunction(() => tickroom.all('fighter').every(({ heading }) => heading !== 0));

    const landed = () => seen.some(({ effect, speed }) => effect === 'land' && speed > 6);
    await repeat(ada, () => bob.keyboard.press('Space'), landed);
  });

  await t.test('the rifle wounds, and only its owner knows what is left to reload', async () => {
    await aimAtOther(ada);
    await fireUntilConfirmed(ada, 'body');
    await bob.waitForFunction(() => tickroom.me.health < 100);
    await ada.waitForSelector('#marker.body', { state: 'attached' });
    assert.ok(Number(await ada.textContent('#ammo')) < 24);
    const known = await bob.evaluate(() => tickroom.all('fighter').map(({ ammo }) => ammo[0]));
    assert.deepEqual(known, [24, 24]);

    const isFull = () => tickroom.me.ammo[0] === 24;
    await repeat(ada, () => ada.keyboard.press('KeyR'), isFull);
  });

  await t.test('cover stops bullets until it is shot to pieces', async () => {
    await select(bob, 2, ada);
    const isBuilt = () => tickroom.all('cover').length > 0;
    await repeat(ada, () => click(bob), isBuilt);

    const before = await health(bob);
    await fireUntilConfirmed(ada, 'cover');
    await bob.waitForFunction(() => tickroom.all('cover').some((cover) => cover.health < 150));
    assert.equal(await health(bob), before);

    await select(ada, 1, bob);
    await ada.mouse.down();
    await ada.waitForFunction(() => tickroom.all('cover').length === 0);
    assert.ok(await ada.evaluate(() => seen.some((one) => one.effect === 'boom' && one.predicted)));
  });

  await t.test('rockets kill, the kill scores, and the victim comes back', async () => {
    const hasScored = () => tickroom.roster[tickroom.seat].kills > 0;
    await repeat(ada, () => aimAtOther(ada), hasScored);
    await ada.mouse.up();

    for (const page of [ada, bob]) {
      await page.waitForFunction(() => document.getElementById('news').textContent);
      assert.equal(await page.textContent('#news'), `Ada blew up ${BOB}`);
      assert.deepEqual(await page.locator('#scores tr').allTextContents(), ['Ada10', `${BOB}01`]);
    }
    await bob.waitForFunction(() => tickroom.me?.health === 100);
  });
});
