// An export of `blocks`: its size, the time from a link to play, and the time to replace a host.

import { join } from 'node:path';
import { enter } from '../../tests/browser/support/browser.mjs';
import { publish, untilRoute } from '../../tests/browser/support/links.mjs';
import { ROOT } from '../../tests/browser/support/tickroom.mjs';

const TRIALS = 9;

/** Notes by the wall clock when the page's room begins to play under each host. */
function noteEpochs() {
  globalThis.playingAt = new Map();
  setInterval(() => {
    const { status, epoch } = globalThis.tickroom ?? {};
    if (status === 'playing' && !playingAt.has(epoch)) playingAt.set(epoch, Date.now());
  }, 5);
}

async function trial(gather, newPlayer) {
  const [host] = await gather(1);
  const link = await host.evaluate(() => tickroom.link.url);
  const guest = await enter(await newPlayer(), link);
  await untilRoute(guest, 'direct');
  const joinMs = await guest.evaluate(() => [...playingAt.values()][0] - performance.timeOrigin);

  // A host that freezes gives no sign, so it takes the longest to replace.
  const frozenAt = await host.evaluate(() => {
    setTimeout(() => {
      for (const until = Date.now() + 2500; Date.now() < until;);
    });
    return Date.now();
  });
  await guest.waitForFunction(() => playingAt.size > 1);
  const takeoverMs = (await guest.evaluate(() => [...playingAt.values()][1])) - frozenAt;
  await Promise.all([host, guest].map((page) => page.context().close()));
  return { joinMs, takeoverMs };
}

export async function measureLink(scope) {
  const { gather, newPlayer, exported } = await publish(scope, join(ROOT, 'examples/blocks'), {
    prepare: noteEpochs,
  });
  const trials = [];
  while (trials.length < TRIALS) trials.push(await trial(gather, newPlayer));
  const spread = (key) => {
    const times = trials.map((each) => Math.round(each[key])).sort((a, b) => a - b);
    return { median: times[TRIALS >> 1], worst: times.at(-1) };
  };
  return {
    gzipped_bytes: exported.gzipped_bytes,
    join_ms: spread('joinMs'),
    takeover_ms: spread('takeoverMs'),
  };
}
