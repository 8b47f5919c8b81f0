// The knight example, played as people play it, and its submissions changed as a cheat would.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { PHONE, enter, launch, newDevice, untilTicksPass } from './support/browser.mjs';
import { entriesOf, untilEnd } from './support/solo.mjs';
import { ROOT, startServer } from './support/tickroom.mjs';

const KNIGHT = join(ROOT, 'examples/knight');

async function startKnight(t, screen) {
  const [server, browser] = await Promise.all([startServer(t, 'serve', KNIGHT), launch(t)]);
  return { server, browser, page: await enter(await newDevice(browser, screen), server.url) };
}

/** The marked square that is fewest jumps from a pawn: its number, its key and its middle. */
function bestMark(page) {
  return page.evaluate(() => {
    const squares = [...Array(64).keys()];
    const isJump = (a, b) => Math.abs(((a % 8) - (b % 8)) * ((a >> 3) - (b >> 3))) === 2;
    const board = document.getElementById('board').getBoundingClientRect();
    const marks = [...document.querySelectorAll('.mark:not([hidden])')].map((mark) => {
      const { left, top, width } = mark.getBoundingClientRect();
      const [column, row] = [(left - board.left) / width, (top - board.top) / width];
      const square = Math.round(row) * 8 + Math.round(column);
      return { square, key: mark.textContent, x: left + width / 2, y: top + width / 2 };
    });
    let goals = tickroom.all('pawn').map((pawn) => pawn.square);
    for (let jumps = 0; jumps < 6; jumps++) {
      const best = marks.find(({ square }) => goals.includes(square));
      if (best) return best;
      goals = squares.filter((from) => goals.some((to) => isJump(from, to)));
    }
    return marks[0];
  });
}

/** Takes pawns, with each of `hands` in turn, and gives the points that they were said to earn. */
async function capture(page, count, ...hands) {
  await page.evaluate(() => {
    globalThis.stopCounting?.();
    globalThis.earned = [];
    globalThis.stopCounting = tickroom.on('capture', ({ points }) => earned.push(points));
  });
  for (let turn = 0; (await page.evaluate(() => earned.length)) < count; turn++) {
    const mark = await bestMark(page);
    await hands[turn % hands.length](page, mark);
    await page.waitForFunction((square) => tickroom.me.square === square, mark.square);
    await untilTicksPass(page, 2);
  }
  return page.evaluate(() => earned.reduce((sum, points) => sum + points));
}

const click = (page, { x, y }) => page.mouse.click(x, y);
const press = (page, { key }) => page.keyboard.press(`Key${key}`);
const tap = (page, { x, y }) => page.touchscreen.tap(x, y);
const button = (page, name) => page.getByRole('button', { name, exact: true });
const scoreOn = async (page) => Number(await page.locator('#score').textContent());
const piecesOn = (page) =>
  page.evaluate(() => [tickroom.me, ...tickroom.all('pawn')].map((piece) => piece.square));

test('a run by clicks and keys is signed, is marked on the board, and replays to the same score', async (t) => {
  const { page, server } = await startKnight(t);
  const opening = await piecesOn(page);
  // The far corner, a bishop's move, a rook's, and a knight's off the bottom of the board.
  await page.locator('#board').click({ position: { x: 5, y: 5 } });
  await page.evaluate(() => [43, 36, 67].forEach((jump) => tickroom.input({ jump })));
  await untilTicksPass(page, 30);
  assert.deepEqual(await piecesOn(page), opening, 'nothing moves before a legal jump');

  const score = await capture(page, 3, click, press);
  await button(page, 'Resign').click();
  await page.getByLabel('Sign your run').waitFor();
  assert.equal(await scoreOn(page), score);
  // These are the game's keys too.
  await page.keyboard.type('Freda');
  await page.keyboard.press('Enter');
  const mine = page.locator('tickroom-board [aria-current]');
  assert.equal(await mine.textContent(), `1Fredayou${score}`);
  assert.equal(await page.locator('#link').getAttribute('href'), await mine.getAttribute('href'));
  for (const board of ['best', 'today', 'week'])
    assert.deepEqual(await entriesOf(server.url, board), [`Freda ${score}`]);

  const asked = page.waitForResponse(/scores\/week/);
  await button(page, 'This week').click();
  await asked;

  const [ending, opened] = [await piecesOn(page), page.waitForEvent('frameattached')];
  await mine.click();
  const frame = await opened;
  await frame.waitForFunction(() => globalThis.tickroom?.replay);
  await frame.evaluate(() => (tickroom.replay.speed = 4));
  await untilEnd(frame);
  assert.deepEqual([await scoreOn(frame), await piecesOn(frame)], [score, ending]);
  await frame.evaluate(() => (tickroom.replay.seconds = 0));
  assert.deepEqual([await scoreOn(frame), await piecesOn(frame)], [0, opening]);

  await button(page, '← Back').click();
  await button(page, 'New run').click();
  await page.locator('#result').waitFor({ state: 'hidden' });
  assert.equal(await scoreOn(page), 0);
  assert.equal(await page.evaluate(() => tickroom.tick), 1, 'time waits for the player');
});

test('a phone plays by taps, loses when left alone, and watches that again', async (t) => {
  const { page, server } = await startKnight(t, PHONE);
  const score = await capture(page, 1, tap);
  await button(page, 'Save').tap();
  await page.locator('tickroom-board [aria-current]').waitFor();
  assert.equal(await page.locator('#lives .lost').count(), 3);
  const name = await page.evaluate(() => tickroom.run.name);
  assert.deepEqual(await entriesOf(server.url), [`${name} ${score}`]);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);

  await button(page, 'Watch again').tap();
  await page.locator('#result').waitFor({ state: 'hidden' });
  assert.equal(await page.locator('#lives .lost').count(), 0);
  const board = await page.locator('#board').boundingBox();
  const bar = await page.locator('tickroom-replay .bar').boundingBox();
  assert.ok(board.y >= 0 && board.y + board.height <= bar.y, 'the controls leave the board clear');
});

/** Plays a short run, and gives what the page sends for it, which the server does not get. */
async function withheld(page, pawns) {
  await page.evaluate(() => tickroom.restart());
  const score = pawns > 0 ? await capture(page, pawns, click) : 0;
  await button(page, 'Resign').click();
  await page.waitForFunction(() => tickroom.run.ended);
  const sent = page.waitForRequest('**/_tickroom/submit');
  await page.evaluate(() => tickroom.submit({ name: 'Honest' }).catch(() => {}));
  const request = await sent;
  const body = request.postDataJSON();
  assert.equal(body.score, score);
  return { body, authorization: await request.headerValue('authorization') };
}

test('no change to an honest submission gains a score that its records do not earn', async (t) => {
  const { page, server, browser } = await startKnight(t);
  const rival = await enter(await newDevice(browser), server.url);
  for (const each of [page, rival]) {
    const json = { error: 'bad-request', message: 'Withheld.' };
    await each.route('**/_tickroom/submit', (route) => route.fulfill({ status: 400, json }));
  }
  async function send({ body, authorization }, change = {}) {
    const response = await fetch(`${server.url}_tickroom/submit`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(authorization && { authorization }) },
      body: JSON.stringify({ ...body, ...change }),
    });
    const answer = await response.json();
    return answer.error ?? answer.score;
  }
  const [honest, theirs] = await Promise.all([withheld(page, 2), withheld(rival, 0)]);
  const { ticket, score } = honest.body;

  // These are refused before the run is judged, and so leave the ticket unspent.
  const [header, payload, signature] = ticket.split('.');
  const decode = (part) => JSON.parse(Buffer.from(part, 'base64url'));
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const claims = decode(payload);
  assert.equal(encode(claims), payload, 'only the claim that is changed will differ');
  const others = {
    ...decode(theirs.body.ticket.split('.')[1]),
    game: 'coins',
    boards: claims.boards.map(([name, period]) => [name, period + 1]),
    build: [...claims.build].toReversed().join(''),
    edition: [...claims.edition].toReversed().join(''),
    issuedAt: claims.issuedAt - 60_000,
    expiresAt: claims.expiresAt + 60_000,
  };
  for (const name of Object.keys(claims)) {
    const forged = [header, encode({ ...claims, [name]: others[name] }), signature].join('.');
    assert.equal(await send(honest, { ticket: forged }), 'bad-ticket', name);
  }
  const unsigned = `${encode({ alg: 'none' })}.${payload}.`;
  assert.equal(await send(honest, { ticket: unsigned }), 'bad-ticket');
  assert.equal(await send(honest, { ticket: theirs.body.ticket }), 'wrong-player');
  assert.equal(await send({ ...honest, authorization: theirs.authorization }), 'wrong-player');
  assert.equal(await send({ ...honest, authorization: null }), 'bad-request');
  assert.equal(await send(honest, { name: 'Admin' }), 'name-reserved');

  // A verdict spends its ticket, so each of these has a run of its own.
  assert.equal(await send(theirs, { run: honest.body.run, score }), 'wrong-seed');
  const another = await withheld(page, 0);
  assert.equal(await send(honest, { ticket: another.body.ticket }), 'wrong-seed');
  for (const by of [10, -10]) {
    const run = await withheld(page, 1);
    assert.equal(await send(run, { score: run.body.score + by }), 'wrong-score');
    assert.equal(await send(run), 'ticket-spent');
  }
  for (let part = 0; part <= 12; part++) {
    const run = await withheld(page, 1);
    const bytes = Buffer.from(run.body.run, 'base64');
    const at = Math.round(((bytes.length - 1) * part) / 12);
    bytes[at] ^= 1;
    // With no score claimed, the server would take whatever the changed file came to.
    const change = { run: bytes.toString('base64'), score: undefined };
    assert.equal(await send(run, change), 'bad-run', `byte ${at} of ${bytes.length}`);
  }
  assert.deepEqual(await entriesOf(server.url), []);

  assert.equal(await send(honest), score);
  // It counts once, under whatever name it comes again.
  assert.equal(await send(honest, { name: 'Twice' }), score);
  assert.equal(await send(honest, { score: score + 10 }), 'ticket-spent');
  assert.deepEqual(await entriesOf(server.url), [`Honest ${score}`]);
});
