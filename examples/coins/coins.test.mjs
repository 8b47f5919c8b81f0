// Unit tests of the rules. Run them with `npm test`.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openTestRoom } from 'tickroom/testing';

const folder = new URL('.', import.meta.url);

test('a runner picks up a coin in its way', () => {
  const room = openTestRoom({ folder, bots: false });
  const ada = room.join('Ada');
  for (const coin of room.world.all('coin')) room.world.despawn(coin);
  const { x, y } = ada.body.pos;
  const coin = room.world.spawn('coin', { x: x + 1.5, y });

  ada.input({ x: 1 });
  room.stepSeconds(0.25);

  assert.equal(coin.alive, false);
  assert.equal(ada.body.score, 1);
});

test('the runner with the most coins wins the round', () => {
  const room = openTestRoom({ folder, bots: false });
  room.join('Ada');
  room.join('Bo').body.score = 100;

  room.stepUntil(() => room.world.round.phase === 'over');

  assert.equal(room.world.round.results[0].name, 'Bo');
});
