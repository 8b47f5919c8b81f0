// The calls of `tickroom/client`, timed inside Chromium. Each function here that uses them runs in a page.

import { exportGame, serveFiles } from '../../tests/browser/support/links.mjs';
import { atLocalhost } from '../../tests/browser/support/players.mjs';
import { newAgent } from './http.mjs';
import { measure, timeAfresh, timeIn } from './in-page.mjs';
import { timeAccount, timePlayer } from './sdk-players.mjs';
import { unique } from './site.mjs';

export async function timeSdk(site, watch) {
  const parts = [timeRoom, timePlayer, timeAccount, timeBoards, timeSolo, timeRelay, timeLink];
  for (const part of parts) await part(site, watch);
}

/** The functions that the client exports, and those of the objects that it exports. */
export function listSdkCalls({ hero }) {
  return hero.evaluate(async () => {
    const { RoomError: _, ...client } = await import('./_tickroom/client.js');
    return Object.entries(client).flatMap(([name, value]) =>
      typeof value === 'function'
        ? `sdk ${name}`
        : Object.keys(value).map((key) => `sdk ${name}.${key}`),
    );
  });
}

async function timeRoom(site, watch) {
  const newPage = () => site.page();
  const seated = async () => {
    const page = await site.page();
    await page.evaluate(async () => void (globalThis.room = await openRoom({ room: 'big' })));
    return page;
  };
  await watch.collect('sdk loading the page', async () => {
    const page = await site.page();
    const took = await page.evaluate(
      () => performance.getEntriesByType('navigation')[0].loadEventStart,
    );
    return page
      .context()
      .close()
      .then(() => took);
  });
  await timeAfresh(
    watch,
    'openRoom',
    newPage,
    async () => (globalThis.room = await openRoom({ room: 'big' })),
  );
  await timeAfresh(watch, 'openRoom, a new room', newPage, async () => {
    globalThis.room = await openRoom({ room: crypto.randomUUID() });
  });
  await timeAfresh(watch, 'openRoom, watching', newPage, async () => {
    globalThis.room = await openRoom({ room: 'big', watch: true });
  });
  await timeAfresh(watch, 'room.leave', seated, async () => room.leave());
  // A seat may do these only so often.
  await timeAfresh(watch, 'room.chat.send', seated, () => room.chat.send('Hello there'));
  const untilNoVote = () =>
    site.hero.evaluate(async () => {
      if (room.vote) await room.castVote('figs');
      while (room.vote) await new Promise(requestAnimationFrame);
    });
  await timeAfresh(
    watch,
    'room.callVote, and castVote',
    () => untilNoVote().then(seated),
    async () => {
      await room.callVote('snack');
      await room.castVote('nuts');
    },
  );
  await watch.collect('sdk room.ask', async () => {
    const name = unique();
    const agent = await newAgent(site, name);
    await agent('join', { room: 'big' });
    const button = await site.hero.waitForFunction((wanted) => {
      const { index } = room.roster.find((seat) => seat.name === wanted) ?? {};
      return room.askButtons().find(({ seat }) => seat === index);
    }, name);
    const took = await measure(site.hero, (given) => room.ask(given), await button.jsonValue());
    await agent('leave');
    return took;
  });

  await timeIn(site.hero, watch, {
    configure: () => configure({ texts: {} }),
    'room.all': () => room.all('runner'),
    'room.get': [() => room.all('thing0').at(-1).id, (id) => room.get(id)],
    'room.poseAt': () => room.poseAt(room.me.id, room.tick - 2),
    'room.roster': () => room.roster,
    'room.round': () => room.round,
    'room.map': () => room.map,
    'room.stats': () => room.stats,
    'room.askButtons': () => room.askButtons(),
    'room.input': () => room.input({ x: Math.random() - 0.5 }),
    'room.command': () => room.command('poke'),
    'room.subscribe': () => room.subscribe(() => {})(),
    'room.on, enter': async () => {
      const stop = room.on('enter', () => {});
      await Promise.resolve();
      stop();
    },
  });
}

async function timeBoards(site, watch) {
  const calls = {
    'boards.top': () => boards.top('logs'),
    'boards.around': () => boards.around('logs'),
    'boards.rank': () => boards.rank('logs'),
    'boards.ticket': () => boards.ticket('logs'),
    'boards.submit': [
      async ({ log }) => ({ log, ticket: await boards.ticket('logs') }),
      ({ ticket, log }) => boards.submit(ticket, log),
    ],
    'replays.get': ({ run }) => replays.get(run),
    'replays.ofRoom': () => replays.ofRoom('big'),
    'replays.log': ({ logged }) => replays.log(logged),
  };
  const given = { log: site.log, run: site.run.replay, logged: site.logged.replay };
  await timeIn(site.hero, watch, calls, given);

  const { replays: rounds } = await site.hero.caller.get('replays?room=big');
  for (const [sort, id] of Object.entries({ 'a run': given.run, 'a film': rounds[0].id })) {
    const newPage = async () => Object.assign(await site.page(), { given: id });
    const showing = async () => {
      const page = await newPage();
      await page.evaluate(
        async (replay) => void (globalThis.room = await openRoom({ replay })),
        id,
      );
      return page;
    };
    await timeAfresh(watch, `openRoom, the replay of ${sort}`, newPage, (replay) =>
      openRoom({ replay }),
    );
    await timeAfresh(watch, `room.replay.seconds, to the end of ${sort}`, showing, async () => {
      room.replay.seconds = room.replay.duration;
      while (room.replay.seeking) await new Promise(requestAnimationFrame);
    });
    await timeAfresh(watch, `room.replay.seconds, holding up ${sort}`, showing, async () => {
      room.replay.seconds = room.replay.duration;
    });
  }
  const newPage = async () => Object.assign(await site.page(), { given: given.run });
  await timeAfresh(watch, 'replays.play', newPage, async (id) => {
    void replays.play(id);
    const frame = () =>
      document.querySelector('tickroom-theatre')?.shadowRoot.querySelector('iframe');
    while (!frame()?.contentWindow.tickroom?.replay) await new Promise(requestAnimationFrame);
  });
}

async function timeSolo(site, watch) {
  await timeAfresh(
    watch,
    'openRoom, solo',
    () => site.page(),
    () => openRoom({ solo: true }),
  );
  // A run takes as long to play as it is, so these share one.
  let playing;
  const played = () =>
    (playing ??= site.page().then((page) => site.playSolo(page).then(() => page)));
  for (const [name, call] of Object.entries({
    'room.submit': () => room.submit(),
    'room.run.serialize': () => room.run.serialize(),
    'room.rewatch': async () => (room.rewatch(), room.replay.close()),
    'room.restart': () => room.restart(),
  })) {
    await watch.collect(`sdk ${name}`, async () => measure(await played(), call), 1);
  }
  await (await playing)?.context().close();
}

async function timeRelay(site, watch) {
  const newPage = () => site.page(atLocalhost(site.server.urlOf('lobby')));
  const page = await newPage();
  await page.evaluate(async (count) => {
    globalThis.room = await connect({ room: 'big' });
    const claim = (_, index) => room.objects.claim(`crate${index}`, { state: { x: index, y: 0 } });
    await Promise.all(Array.from({ length: count }, claim));
  }, site.sizes.objects);
  await timeAfresh(
    watch,
    'connect',
    newPage,
    async () => (globalThis.room = await connect({ room: 'big' })),
  );
  await timeIn(page, watch, {
    'relay me.set': () => room.me.set({ x: Math.random(), y: 0 }),
    'relay players': () => room.players.map(({ state }) => state),
    'relay objects, reading all': () => [...room.objects].map(({ state }) => state),
    'relay objects.get': () => room.objects.get('crate5'),
    'relay objects.set': () => room.objects.set('crate5', { x: Math.random() }),
    'relay objects.claim': () => room.objects.claim(crypto.randomUUID(), { state: { x: 0 } }),
    'relay objects.release': [
      () => room.objects.claim('ball'),
      async () => room.objects.release('ball'),
    ],
    'relay objects.destroy': [
      () => room.objects.claim('ball'),
      async () => room.objects.destroy('ball'),
    ],
    'relay shared.set': async () => room.shared.set('level', Math.random()),
    'relay send': async () => room.send('hello', 'there'),
    'relay inputs.send': async () => room.inputs.send({ push: Math.random() }),
    'relay checkpoint': async () => room.checkpoint({ wave: Math.random() }),
    createParty: () => createParty(2),
  });

  const cancel = () => match.cancel();
  await timeAfresh(
    watch,
    'matchmake',
    newPage,
    async () => {
      globalThis.match = matchmake();
      await new Promise((resolve) => match.on('room', resolve));
    },
    cancel,
  );
  await timeAfresh(
    watch,
    'createPrivate',
    newPage,
    async () => (globalThis.match = await createPrivate()),
    cancel,
  );
  await page.evaluate(async () => {
    room.leave();
    globalThis.match = await createPrivate();
  });
  const invited = async () =>
    Object.assign(await newPage(), { given: await page.evaluate(() => match.code) });
  await timeAfresh(
    watch,
    'joinPrivate',
    invited,
    async (code) => (globalThis.match = await joinPrivate(code)),
    cancel,
  );
  await timeIn(page, watch, {
    'match.session.configure': () => match.session.configure({ level: 3 }),
  });
  await watch.collect(
    'sdk match.session.start',
    () => measure(page, () => match.session.start()),
    1,
  );
  await page.context().close();
}

async function timeLink(site, watch) {
  const { url } = await serveFiles(
    site.scope,
    (await exportGame(site.world, site.server.origin)).out,
  );
  const open = async () => void (globalThis.room = await openRoom());
  await timeAfresh(watch, 'openRoom, making a link', () => site.page(url), open);
  const host = await site.page(url);
  await host.evaluate(open);
  await host.evaluate(() => room.command('fill'));
  const link = await host.evaluate(() => room.invitation);
  await timeAfresh(watch, 'openRoom, following a link', () => site.page(link), open);
  await host.context().close();
}
