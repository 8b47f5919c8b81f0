// Run by testing.test.mjs, in a folder that has the `tickroom` package.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openTestRoom } from 'tickroom/testing';

const folder = new URL('.', import.meta.url);
const open = (options) => openTestRoom({ folder, bots: false, ...options });

test('input holds, and a press or a pulse is for one tick', () => {
  const room = open();
  const ada = room.join();
  ada.input({ x: 1, fire: [3, 0] });
  ada.input({ jump: true });
  room.step(5);
  assert.deepEqual([ada.body.pos.x, ada.body.jumps, [...ada.body.shots]], [5, 1, [3, 0]]);
  assert.throws(() => ada.input({ y: 1 }), /no input 'y'/);
});

test('a test sets a scene, sends commands and reads effects', () => {
  const room = open();
  const ada = room.join('Ada', { hat: 'crown' });
  assert.deepEqual([ada.seat.options.hat, room.world.shared.secret], ['crown', 'é🙂']);
  ada.seat.hand = Array.from({ length: 1000 }, (_, card) => card);
  ada.command('play', { card: 700 });
  assert.throws(() => ada.command('play', { card: 700 }), /do not hold that card/);
  assert.deepEqual([ada.seat.hand.length, ada.seat.hand[700]], [999, 701]);
  assert.deepEqual(room.effects('played'), [{ card: 700, at: { x: 1, y: 2 }, tick: 3 }]);
  assert.throws(() => ada.seat.hand.push(1, 2), /at most 1000/);
});

test('a fault names its line, and the room goes on', () => {
  const room = open();
  const ada = room.join();
  assert.throws(() => ada.command('crash'), /Boom\s+at rules\.ts:17/);
  assert.throws(() => ada.command('spin'), /work units spent[^]*rules\.ts:20/);
  room.step();
  assert.equal(room.world.tick, 5);
});

test('state and timers outlast a restart', () => {
  const room = open();
  const ada = room.join();
  ada.body.jumps = 7;
  room.world.after(2, 'room', 'ring');
  room.restart();
  room.stepUntil(() => room.effects('rang').length > 0);
  assert.deepEqual([room.world.tick, ada.body.jumps], [42, 7]);
  assert.throws(() => room.stepUntil(() => false, 1), /After 1 s/);
});

test('people replace bots, drop out and leave', () => {
  const room = open({ bots: true });
  const drivers = () => room.world.seats.map((seat) => seat.driver).join();
  assert.equal(drivers(), 'bot,bot');
  const [ada, bo] = [room.join(), room.join(), room.join()];
  assert.throws(() => room.join(), /full/);
  ada.setAway(true);
  assert.equal(ada.seat.away, true);
  bo.leave();
  assert.equal(drivers(), 'person,person');
  assert.throws(() => bo.input({ x: 1 }), /has left/);
});

test('rooms are apart, and a seed decides their luck', () => {
  const [one, same, other] = [open(), open(), open({ seed: 2 })];
  assert.equal(one.world.shared.roll, same.world.shared.roll);
  assert.notEqual(one.world.shared.roll, other.world.shared.roll);
  one.join();
  assert.deepEqual([one.world.seats.length, same.world.seats.length], [1, 0]);
});

test('searches work with no limit on their range', () => {
  const room = open();
  const ada = room.join();
  assert.deepEqual(room.world.near('dot', { x: 9, y: 9 }, Infinity), [ada.body]);
});

test('a folder with no game, or a misspelt option, is named', () => {
  assert.throws(() => open({ bot: false }), /'bot'/);
  assert.throws(() => open({ folder: 'node_modules' }), /no game\.ts/);
});
