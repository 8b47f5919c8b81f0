// Matchmaking's handle, in relay games and in one with rules.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { overlay } from './support/browser.mjs';
import { serveBare } from './support/relay.mjs';

/** Runs `call` in a tab, whose `match` is then its handle, and whose `log` lists its events. */
async function seek(page, call = 'matchmake()') {
  await page.evaluate(`(async () => {
    globalThis.match = await ${call};
    globalThis.log = [];
    match.on('room', () => log.push('room'));
    match.on('matched', (session) => log.push('matched ' + session.round));
    match.on('matchEnded', (result) => log.push(result.outcome + (result.forfeit ? ' by forfeit' : '')));
    match.on('error', (error) => log.push(error.code));
  })()`);
  return page;
}

function until(page, status) {
  return page.waitForFunction((wanted) => match.status === wanted, status);
}

function untilLogged(page, ...log) {
  return page
    .waitForFunction((wanted) => log.join() === wanted, log.join())
    .catch(async () => {
      assert.deepEqual(await page.evaluate(() => log), log);
    });
}

test('duels follow each other: the winner stays, a reload forfeits nothing and leaving does', async (t) => {
  const { open, server } = await serveBare(
    t,
    "match: { preset: 'duel', scoreTarget: 3, breakSeconds: 0.3 }",
  );
  const ada = await seek(await open());
  await ada.waitForFunction(() => match.position === 1);
  const shown = () => [match.status, match.session, match.waitingFor, match.needed, match.players];
  assert.deepEqual(await ada.evaluate(shown), ['searching', null, 'players', 1, []]);
  await server.stop('SIGKILL');
  await ada.waitForFunction(() => match.waitingFor === 'server');
  await server.restart();
  await ada.waitForFunction(() => match.position === 1);

  const ben = await seek(await open(`${server.url}?code=from-a-sign-in`));
  await Promise.all([ada, ben].map((page) => until(page, 'playing')));
  const cat = await seek(await open(), 'matchmake({ requeue: false })');
  await ben.evaluate(() => (match.session.score(2), match.session.room.me.set({ x: 7 })));
  await ada.waitForFunction(() => match.scores[match.opponents[0].seat] === 2);
  await assert.rejects(
    cat.evaluate(() => joinPrivate('AAAAAA')),
    /No lobby has this code/,
  );
  await ben.reload();
  await until(await seek(ben), 'playing');
  assert.deepEqual(
    await ben.evaluate(() => [match.session.me.score, match.session.room.me.state]),
    [2, { x: 7 }],
  );

  await ben.evaluate(() => void match.on('matchEnded', () => match.requeue()));
  await ada.evaluate(() => match.session.score(3));
  await untilLogged(ada, 'room', 'matched 1', 'win', 'matched 2');
  await untilLogged(ben, 'room', 'matched 1', 'loss');
  await ben.waitForFunction(() => match.position === 1 && match.session === null);
  assert.deepEqual(await ada.evaluate(() => Object.values(match.scores)), [0, 0]);
  assert.equal(await overlay(ben).count(), 0);

  await ada.evaluate(() => match.cancel());
  await untilLogged(cat, 'room', 'matched 2', 'win by forfeit');
  await until(cat, 'idle');
  await cat.evaluate(() => match.requeue());
  await untilLogged(ben, 'room', 'matched 1', 'loss', 'room', 'matched 1');
  assert.equal(await ada.evaluate(() => match.status), 'closed');
});

test('200 searches cancelled at any moment leave no ghost among 10 seats', async (t) => {
  const { open } = await serveBare(
    t,
    "match: { preset: 'arena', minPlayers: 1, maxPlayers: 10, seconds: 600 }",
  );
  const ada = await seek(await open());
  await until(ada, 'playing');
  const racers = [await open(), await open()];
  const race = async () => {
    for (let turn = 0; turn < 100; turn++) {
      const search = matchmake();
      await new Promise((next) =>
        turn % 10 === 9 ? search.on('matched', next) : setTimeout(next, (turn * 7) % 60),
      );
      search.cancel();
    }
  };
  await Promise.all(racers.map((page) => page.evaluate(race)));
  await ada.waitForFunction(
    () => match.players.length === 1 && match.session.room.players.length === 1,
  );
  for (const page of racers) await until(await seek(page), 'playing');
  await ada.waitForFunction(() => match.players.length === 3);
  for (const page of racers) assert.equal(await overlay(page).count(), 0);
});

test('a private lobby has a code, a link and a leader, and rules read its settings', async (t) => {
  const rules = `import { game } from './game';
    export default game.rules({
      roundStart(world) { world.shared.playing = world.shared.settings.map; },
      commands: { cross(seat) { seat.finished = true; } },
    });`;
  const declared = `shared: { playing: f.text(9) }, commands: { cross: {} },
    match: {
      preset: 'private', win: 'firstToFinish', breakSeconds: 0.3,
      settings: { map: f.oneOf('dunes', 'docks'), laps: f.u8({ init: 3 }) },
    }`;
  const { open } = await serveBare(t, declared, { 'rules.ts': rules });
  const ada = await seek(await open(), 'createPrivate()');
  const { code, link } = await ada.evaluate(() => ({ code: match.code, link: match.link }));
  assert.match(code, /^[A-Z2-9]{6}$/);
  await assert.rejects(
    ada.evaluate(() => match.session.start()),
    /not enough players/,
  );

  const [ben, cat] = [await seek(await open(link)), await open()];
  await assert.rejects(
    cat.evaluate(() => joinPrivate('AAAAAA')),
    /No lobby has this code/,
  );
  await assert.rejects(
    cat.evaluate(() => connect()),
    /join it with `openRoom`/,
  );
  await seek(cat, `joinPrivate('${code.toLowerCase()}')`);
  await ben.waitForFunction(() => match.players.length === 3 && match.waitingFor === 'leader');
  await assert.rejects(
    ben.evaluate(() => match.session.start()),
    /Only the lobby's leader/,
  );
  await assert.rejects(
    ada.evaluate(() => match.session.configure({ map: 'moon' })),
    /map/,
  );
  await ada.evaluate(() =>
    Promise.all([match.session.configure({ map: 'docks' }), match.session.configure({ laps: 5 })]),
  );
  await ada.evaluate(() => match.cancel());

  const leader = (await ben.waitForFunction(() => match.players.length === 2),
  await ben.evaluate(() => match.session.me.isLeader))
    ? ben
    : cat;
  await leader.evaluate(() => match.session.start());
  await until(cat, 'playing');
  assert.deepEqual(
    await cat.evaluate(() => [match.session.settings, match.session.room.shared.playing]),
    [{ map: 'docks', laps: 5 }, 'docks'],
  );
  await assert.rejects(
    cat.evaluate(() => match.session.finish()),
    /in a game with rules/,
  );
  await cat.evaluate(() => match.session.room.command('cross'));
  await untilLogged(ben, 'room', 'matched 1', 'loss', 'matched 2');
  await cat.reload();
  await until(await seek(cat), 'playing');
  assert.equal(await cat.evaluate(() => match.code), code);
});

test('a party queues together by its link, and plays on one team', async (t) => {
  const { open } = await serveBare(t, "match: { preset: 'teams', breakSeconds: 0.3 }");
  const ada = await seek(await open(), 'matchmake({ party: (globalThis.party = createParty(2)) })');
  await ada.waitForFunction(() => match.waitingFor === 'party' && match.needed === 1);
  const others = [await seek(await open()), await seek(await open())];
  await others[1].waitForFunction(() => match.position > 0 && match.needed === 2);
  const ben = await seek(await open(await ada.evaluate(() => party.link)));
  for (const round of [[], ['loss', 'room', 'matched 1']]) {
    for (const page of [ada, ben]) await untilLogged(page, 'room', 'matched 1', ...round);
    const team = (page) =>
      page.evaluate(() => [match.session.me.team, match.opponents.length, match.teams.length]);
    assert.deepEqual(await team(ada), await team(ben));
    assert.deepEqual((await team(ada)).slice(1), [2, 2]);
    for (const page of [ada, ben]) await page.evaluate(() => match.session.eliminated());
  }
});

test('reports that a crash has undone are made again, and a dead link leads on to the queue', async (t) => {
  const { open, server } = await serveBare(
    t,
    "saveSeconds: 1000, match: { preset: 'arena', minPlayers: 1, seconds: 600 }",
  );
  const ada = await seek(await open(`${server.url}?lobby=AAAAAA`));
  await untilLogged(ada, 'bad-code');
  await Promise.all([ada.waitForEvent('load'), overlay(ada).getByText('Try again').click()]);
  await until(await seek(ada), 'playing');
  await ada.evaluate(() => (match.session.score(2), match.session.eliminated()));
  await ada.waitForFunction(() => match.session.me.eliminated);

  const epoch = await ada.evaluate(() => tickroom.epoch);
  await server.stop('SIGKILL');
  await server.restart();
  await ada.waitForFunction(
    (then) => tickroom.epoch > then && tickroom.status === 'playing',
    epoch,
  );
  await ada.waitForFunction(() => match.session.me.eliminated && match.session.me.score === 2);
  await untilLogged(ada, 'room', 'matched 1');
});
