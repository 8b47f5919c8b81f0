// The time that a page spends in Tickroom's code, frame by frame.

import { enter } from '../../tests/browser/support/browser.mjs';

/** A page that only opens its room, so that all that runs in it is ours. */
export const BARE_PAGE = `<!doctype html>
<link rel="icon" href="data:," />
<script type="module" src="./view.ts"></script>`;
export const BARE_VIEW = `import { openRoom } from 'tickroom/client';
await openRoom();`;

const WARMUP_SECONDS = 3;

/** Runs in the page, before its scripts: times every callback that they give the browser. */
function timeCallbacks() {
  globalThis.meter = { spentMs: 0, untimedFrame: requestAnimationFrame.bind(globalThis) };
  const timed =
    (callback) =>
    (...args) => {
      const start = performance.now();
      callback(...args);
      meter.spentMs += performance.now() - start;
    };
  for (const name of ['requestAnimationFrame', 'setTimeout', 'queueMicrotask']) {
    const schedule = globalThis[name];
    globalThis[name] = (callback, ...rest) => schedule(timed(callback), ...rest);
  }
  WebSocket.prototype.addEventListener = function (type, listener, options) {
    EventTarget.prototype.addEventListener.call(this, type, timed(listener), options);
  };
}

/** Runs in the page: a view that steers in a circle, and reads where every mob is. */
async function play(seconds) {
  const seen = new Map();
  const frames = [];
  meter.spentMs = 0;
  for (const end = performance.now() + seconds * 1000; performance.now() < end;) {
    const now = await new Promise(meter.untimedFrame);
    const start = performance.now();
    tickroom.input({ x: Math.cos(now / 1000), y: Math.sin(now / 1000) });
    const mobs = tickroom.all('mob');
    const ms = meter.spentMs + performance.now() - start;
    meter.spentMs = 0;

    let moved = 0;
    for (const { id, pos } of mobs) {
      moved += Number(seen.get(id) !== pos.x + pos.y);
      seen.set(id, pos.x + pos.y);
    }
    frames.push({ ms, moved });
  }
  return frames;
}

/** A frame's time is all that was spent since the one before, in messages and timers too. */
export async function measureFrames(device, url, seconds) {
  await device.addInitScript(timeCallbacks);
  const page = await enter(device, url);
  await page.evaluate(play, WARMUP_SECONDS);
  const frames = await page.evaluate(play, seconds);
  await page.close();

  const mean = (key) => frames.reduce((sum, frame) => sum + frame[key], 0) / frames.length;
  const times = frames.map(({ ms }) => ms).sort((a, b) => a - b);
  return {
    meanMs: mean('ms'),
    p99Ms: times[Math.floor(times.length * 0.99)],
    perSecond: frames.length / seconds,
    moving: mean('moved'),
  };
}
