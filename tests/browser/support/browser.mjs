// Chromium, and pages that are in a room. In a page, `tickroom` is the room that is open.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { PATIENCE_MS } from './tickroom.mjs';

/** Keeps the browser from calling anything but the test's own server. */
const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
];

export const DESKTOP = { viewport: { width: 1024, height: 600 } };
export const PHONE = { viewport: { width: 390, height: 750 }, hasTouch: true, isMobile: true };

function findChromium() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const path = process.env.CHROMIUM ?? onPath.find((candidate) => existsSync(candidate));
  assert.ok(path, 'There is no `chromium` on PATH. Install it, or set CHROMIUM to its path.');
  return path;
}

/** Starts a browser process, which ends with the test. */
export async function launch(t, flags = []) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [...QUIET, ...flags],
    ignoreDefaultArgs: ['--disable-back-forward-cache'],
  });
  t.after(() => browser.close());
  return browser;
}

/**
 * Someone's device: its tabs share storage with each other and with no other device. An uncaught
 * error in any of them fails the test, unless its message matches `expected`.
 */
export async function newDevice(browser, screen = DESKTOP, expected = undefined) {
  const device = await browser.newContext(screen);
  device.setDefaultTimeout(PATIENCE_MS);
  device.on('weberror', (event) => {
    if (expected?.test(event.error().message)) return;
    process.nextTick(() => {
      throw event.error();
    });
  });
  return device;
}

/** Opens a tab, and waits until its room has `status`. */
export async function enter(device, url, status = 'playing') {
  const page = await device.newPage();
  await page.goto(url);
  await untilStatus(page, status);
  return page;
}

export async function untilStatus(page, status) {
  await page.waitForFunction((wanted) => globalThis.tickroom?.status === wanted, status);
}

/** Waits until the page has drawn `count` more ticks. */
export async function untilTicksPass(page, count) {
  const now = await page.evaluate(() => tickroom.tick);
  await page.waitForFunction((then) => tickroom.tick >= then, now + count);
}

/** Playwright keeps every tab visible, so this tells the page what the browser would. */
export function setHidden(page, hidden) {
  return page.evaluate((value) => {
    Object.defineProperties(document, {
      hidden: { value, configurable: true },
      visibilityState: { value: value ? 'hidden' : 'visible', configurable: true },
    });
    document.dispatchEvent(new Event('visibilitychange'));
    return tickroom.tick;
  }, hidden);
}

/** What the default overlay shows. */
export function overlay(page) {
  return page.locator('tickroom-overlay');
}

export function reasonOf(page) {
  return page.evaluate(() => tickroom.reason?.code ?? null);
}

/** Counts, from now on, the pages that the tab asks for and the sockets that it opens to a room. */
export function countTraffic(page) {
  const counts = { loads: 0, sockets: 0 };
  page.on('request', (request) => (counts.loads += Number(request.isNavigationRequest())));
  page.on('websocket', (socket) => (counts.sockets += Number(socket.url().endsWith('/socket'))));
  return counts;
}

/** Does something that leads to a new page, and waits until that page's room has `status`. */
export async function untilReloaded(page, cause, status = 'playing') {
  await page.evaluate(() => (globalThis.isFormerPage = true));
  await cause();
  await page.waitForFunction(
    (wanted) => !globalThis.isFormerPage && globalThis.tickroom?.status === wanted,
    status,
  );
}

export function whereabouts(page) {
  return page.evaluate(() => ({ room: tickroom.id, seat: tickroom.seat }));
}

/** Waits until `other` draws the body of `page`'s player where `page` itself does. */
export async function untilBothSeeBodyAlike(page, other) {
  await page.waitForFunction(() => tickroom.me.vel.x === 0 && tickroom.me.vel.y === 0);
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const { id, pos } = await page.evaluate(() => ({ id: tickroom.me.id, pos: tickroom.me.pos }));
    const seen = await other.evaluate((body) => tickroom.get(body)?.pos, id);
    // Other players' positions travel in 256ths of a metre.
    if (seen && Math.hypot(seen.x - pos.x, seen.y - pos.y) < 0.01) return seen;
    assert.ok(Date.now() < deadline, `${JSON.stringify(pos)} is seen at ${JSON.stringify(seen)}`);
    await untilTicksPass(other, 1);
  }
}
