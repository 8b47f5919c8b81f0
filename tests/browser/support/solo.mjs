// Playing `taps`, the solo game for tests. In its page `boards`, `replays` and `saves` are globals.

import { join } from 'node:path';
import { enter, launch, newDevice } from './browser.mjs';
import { ROOT, copyGame, startServer } from './tickroom.mjs';

export const TAPS = join(ROOT, 'tests/browser/games/taps');

/** A copy of the game, its server, and a device with a run under way. */
export async function startTaps(t, options = []) {
  const game = copyGame(TAPS);
  const [server, browser] = await Promise.all([startServer(t, 'serve', game, options), launch(t)]);
  const device = await newDevice(browser);
  return { game, server, browser, device, page: await enter(device, server.url) };
}

/** Taps so many times and ends the run, which earns twice that. */
export async function play(page, taps) {
  await page.waitForFunction(() => !tickroom.run.ended);
  await page.evaluate(async (count) => {
    // Each tap comes early in a tick. One whose tick ran before the next frame would not be predicted.
    const begun = tickroom.tick;
    while (tickroom.tick === begun) await new Promise(requestAnimationFrame);
    for (let done = 0; done < count; done++) {
      const { tick } = tickroom;
      tickroom.input({ tap: true, x: done % 2 });
      tickroom.input({ tap: false });
      while (tickroom.tick < tick + 2) await new Promise(requestAnimationFrame);
    }
    await tickroom.command('stop');
  }, taps);
  await page.waitForFunction(() => tickroom.run.ended);
}

/** Plays a run, submits it and starts the next. */
export async function score(page, taps, signature) {
  await play(page, taps);
  const verdict = await page.evaluate((given) => tickroom.submit(given), signature);
  await page.evaluate(() => tickroom.restart());
  return verdict;
}

/** The board as anyone sees it, each entry as its name and score. */
export async function entriesOf(url, board = 'best') {
  const { entries } = await (await fetch(`${url}_tickroom/scores/${board}`)).json();
  return entries.map((entry) => `${entry.name} ${entry.score}`);
}

export function untilEnd(page) {
  return page.waitForFunction(() => {
    const replay = globalThis.tickroom?.replay;
    return Boolean(replay) && replay.seconds === replay.duration;
  });
}
