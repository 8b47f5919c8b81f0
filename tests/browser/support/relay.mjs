// Games that are only a page, in which all that `tickroom/client` exports is global.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launch, newDevice } from './browser.mjs';
import { startServer, temporaryFolder } from './tickroom.mjs';

const PAGE = `<!doctype html>
<script type="module">
  import * as client from 'tickroom/client';
  Object.assign(globalThis, client);
</script>`;

/** Without `declarations` the folder has no game.ts. `open` gives a tab on a device of its own. */
export async function serveBare(t, declarations, files = {}) {
  const game = join(temporaryFolder(), 'bare');
  mkdirSync(game);
  const declared = `import { defineGame, f } from 'tickroom';
    export const game = defineGame({ ${declarations} });`;
  const all = { 'index.html': PAGE, ...(declarations && { 'game.ts': declared }), ...files };
  for (const [name, text] of Object.entries(all)) writeFileSync(join(game, name), text);
  const [server, browser] = await Promise.all([startServer(t, 'serve', game), launch(t)]);

  async function open(url = server.url) {
    const page = await (await newDevice(browser)).newPage();
    await page.goto(url);
    return page;
  }
  return { game, server, open };
}

/** Connects a tab, whose `heard` then lists the room's events and its `say` messages. */
export async function joinRelay(page, options = {}) {
  await page.evaluate(async (given) => {
    globalThis.room = await connect(given);
    globalThis.heard = [];
    for (const event of ['join', 'leave', 'host'])
      room.on(event, (who) => heard.push([event, who?.seat]));
    for (const event of ['object', 'destroy']) room.on(event, ({ id }) => heard.push([event, id]));
    room.on('say', (payload, from) => heard.push(['say', payload, from.seat]));
  }, options);
  return page;
}

export function heardBy(page, event) {
  const only = (wanted) => heard.filter(([name]) => name === wanted).map(([, ...rest]) => rest);
  return page.evaluate(only, event);
}

/** What `read` gives in each frame of a page, with the time, until `isDone` is true of it. */
export function film(page, read, isDone) {
  return page.evaluate(`(async () => {
    const frames = [];
    do {
      await new Promise(requestAnimationFrame);
      frames.push({ at: performance.now(), value: (${read})() });
    } while (!(${isDone})(frames.at(-1).value) && frames.length < 1500);
    return frames;
  })()`);
}
