// A game with no bodies, steps, map or canvas: commands, fields and `subscribe`.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { enter, launch, newDevice } from './support/browser.mjs';
import { CARDS, startServer } from './support/tickroom.mjs';

async function twoAtATable(t) {
  const { url } = await startServer(t, 'serve', CARDS);
  const browser = await launch(t);
  const ada = await enter(await newDevice(browser), `${url}?name=Ada&back=blue`);
  const bob = await enter(await newDevice(browser), `${url}?name=Bob`);
  return { url, browser, ada, bob };
}

/** Sends a command, and returns `'done'` or the error that its promise was rejected with. */
function send(page, name, args) {
  return page.evaluate(
    (command) =>
      tickroom.command(command.name, command.args).then(
        () => 'done',
        ({ code, message }) => ({ code, message }),
      ),
    { name, args },
  );
}

/** `room.shared`, with its map as entries so that the order shows and it can leave the page. */
function sharedState(page) {
  return page.evaluate(() => ({ ...tickroom.shared, notes: [...tickroom.shared.notes] }));
}

test('clicks become commands, and every page redraws from subscribe', async (t) => {
  const { ada, bob } = await twoAtATable(t);

  await bob.getByRole('button', { name: '4 of moons' }).click();
  await bob.getByRole('alert').getByText("It is Ada's turn.").waitFor();

  await ada.getByRole('button', { name: '3 of suns' }).click();
  await bob.locator('#pile').getByText('3 of suns').waitFor();
  await bob.getByRole('button', { name: '4 of moons' }).click();
  for (const page of [ada, bob]) {
    await page.locator('#pile').getByText('3 of suns, 4 of moons').waitFor();
    await page.getByRole('status').getByText('Bob (night) came first with 4').waitFor();
  }
  assert.deepEqual(await ada.getByRole('button').allTextContents(), ['1 of suns', '2 of suns']);
  assert.deepEqual(await bob.evaluate(() => tickroom.roster.map((seat) => seat.back)), [
    'blue',
    'red',
  ]);
});

test('a command that is refused or throws is undone, and only a refusal says why', async (t) => {
  const { ada, bob } = await twoAtATable(t);

  assert.deepEqual(await send(ada, 'play', { index: 9 }), {
    code: 'refused',
    message: 'You hold no such card.',
  });
  const failure = await send(ada, 'cheat');
  assert.notEqual(failure.code, 'refused');
  assert.doesNotMatch(failure.message, /ace up/);

  assert.equal(await send(ada, 'note', { key: 'last' }), 'done');
  await bob.waitForFunction(() => tickroom.shared.notes.has('last'));
  const { turns, pile } = await sharedState(bob);
  assert.deepEqual({ turns, pile }, { turns: 0, pile: [] });
});

test('arguments that do not fit their declaration are rejected by name', async (t) => {
  const { ada } = await twoAtATable(t);
  assert.match((await send(ada, 'note', { key: 'k', text: 'x'.repeat(41) })).message, /text/);
  assert.match((await send(ada, 'note', { key: 'k', txt: 'a' })).message, /no argument 'txt'/);
  assert.match((await send(ada, 'shuffle')).message, /shuffle/);
  assert.equal(await send(ada, 'note', { key: 'k', text: '🃏'.repeat(40) }), 'done');
});

test('commands run once each, in the order sent', async (t) => {
  const { ada, bob } = await twoAtATable(t);
  const numbers = Array.from({ length: 50 }, (_, index) => index * 1000 - 7);
  await ada.evaluate(
    (all) => Promise.all(all.map((number) => tickroom.command('count', { number }))),
    numbers,
  );
  await bob.waitForFunction((length) => tickroom.shared.counted.length >= length, numbers.length);
  assert.deepEqual((await sharedState(bob)).counted, numbers);
});

test('maps, lists, structs and text arrive intact, as changes and to a latecomer', async (t) => {
  const { url, browser, ada, bob } = await twoAtATable(t);
  const text = '<b>"Grüße"</b>\n世界 🃏';
  await send(ada, 'note', { key: 'zebra', text, marks: [{ x: 0.5, y: -2 }], weight: 1.2344 });
  await send(bob, 'note', { key: 'gone', text: 'soon' });
  await send(bob, 'note', { key: 'äpfel' });
  await send(bob, 'note', { key: 'apple', marks: [{ x: 1, y: 1 }] });
  await send(ada, 'mark', { key: 'zebra', at: { x: 7, y: 8 } });
  await send(ada, 'erase', { key: 'gone' });
  await send(ada, 'play', { index: 1 });

  const latecomer = await enter(await newDevice(browser), `${url}?watch`, 'watching');
  const zebraMarks = [
    { x: 0.5, y: -2 },
    { x: 7, y: 8 },
  ];
  for (const page of [ada, bob, latecomer]) {
    await page.waitForFunction(() => tickroom.shared.turns === 1);
    assert.deepEqual(await sharedState(page), {
      turns: 1,
      pile: [{ rank: 2, suit: 'suns' }],
      counted: [],
      notes: [
        ['apple', { text: '', marks: [{ x: 1, y: 1 }], weight: 1 }],
        ['zebra', { text, marks: zebraMarks, weight: 1.234 }],
        ['äpfel', { text: '', marks: [], weight: 1 }],
      ],
    });
  }
});
