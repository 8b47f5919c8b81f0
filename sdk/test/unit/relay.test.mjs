// How a relay room's states are taken apart, blended and played back.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Playback } from '../../../target/sdk/src/relay/playback.js';
import { blend, Parts, putTogether } from '../../../target/sdk/src/relay/state.js';

const CODING = { stepsPerUnit: 1000, discrete: ['ammo'], angles: ['yaw'] };

function sent(state, coding = CODING) {
  const parts = new Parts(state, coding);
  return putTogether(parts.text, parts.leaves);
}

function halfway(from, to, coding) {
  return blend(sent(from, coding), sent(to, coding).value, 0.5).value;
}

function assertNear(actual, expected) {
  assert.deepEqual(Object.keys(actual), Object.keys(expected));
  for (const key in expected)
    assert.ok(Math.abs(actual[key] - expected[key]) < 2e-3, `${key}: ${actual[key]}`);
}

test('numbers and vectors are blended, and all else is left alone', () => {
  const from = { x: 0, v: [0, 2], ammo: 3, name: 'a', on: false, list: [1], gone: 1 };
  const to = { x: 1, v: [4, 2], ammo: 4, name: 'b', on: true, list: [5, 5], come: 1 };
  assert.deepEqual(halfway(from, to), { ...from, x: 0.5, v: [2, 2] });
  assert.equal(sent({ x: 0.12345 }).value.x, 0.123);
  assert.equal(sent({ x: 12.5 }, { ...CODING, stepsPerUnit: 10 }).value.x, 12.5);
  assert.deepEqual(sent({ at: new Date(0) }).value, { at: '1970-01-01T00:00:00.000Z' });
  assertNear(halfway({ yaw: 3 }, { yaw: -3 }), { yaw: Math.PI });
});

test('quaternions are slerped the short way, whatever the precision', () => {
  const turn = (angle, sign = 1) => ({
    x: 0,
    y: sign * Math.sin(angle / 2),
    z: 0,
    w: sign * Math.cos(angle / 2),
  });
  const [from, to] = [turn(0), turn(2.4, -1)].map((q) =>
    sent({ q }, { ...CODING, stepsPerUnit: 1 }),
  );
  assertNear(blend(from, to.value, 0.25).value.q, turn(0.6));
  assertNear(halfway({ q: [0, 0, 0, 1] }, { q: [1, 0, 0, 0] }).q, [
    Math.SQRT1_2,
    0,
    0,
    Math.SQRT1_2,
  ]);

  const behindGetters = Object.create(Object.assign(new (class Spin {})(), turn(1)));
  assertNear(sent({ q: behindGetters }).value.q, turn(1));
  const more = { x: 0, y: 0, z: 0, w: 1, h: 2 };
  assert.deepEqual(sent({ box: more }).value, { box: more });
});

test('what cannot be sent is named, and what makes no sense is ignored', () => {
  const loop = {};
  loop.again = loop;
  assert.throws(() => sent({ loop }), /contains itself/);
  assert.throws(() => sent({ bag: [new Map()] }), /`state.bag.0` cannot be sent/);
  for (const shape of ['', '[1,7]', '[0,{}]', '[1,{"x":0}]', '['.repeat(16_000)]) {
    assert.equal(putTogether(shape, []), undefined);
  }
  const hostile = putTogether('[1,{"__proto__":{"x":0},"q":[3,3]}]', [1, '{}', 'null']);
  assert.equal(blend(hostile, { q: [1, 2] }, 0.5).value.x, undefined);
});

test('a steady walk is drawn at a steady pace through jitter, and starts without a leap', () => {
  const [playback, steps] = [new Playback(50), []];
  playback.add(sent({ x: 0 }), 0, 0, false);
  let [next, last] = [1, 0];
  const lateness = (sample) => (sample * 37) % 45;
  for (let now = 0; now < 9000; now += 10) {
    for (; 3000 + next * 50 + lateness(next) <= now; next++) {
      playback.add(sent({ x: next * 50 }), now, now - 3000 - next * 50, false);
    }
    const { x } = playback.read(now).value;
    if (last > 0) steps.push(x - last);
    else assert.ok(x <= 11);
    last = x;
  }
  assert.ok(steps.length > 550 && steps.every((step) => step > 8.9 && step < 11.1));
  assert.ok(last > 6000 - 130, `it is ${6000 - last} ms behind`);
});

test('pauses between changes are not taken for a slow link', () => {
  const playback = new Playback(50);
  for (let step = 0; step < 20; step++) {
    playback.add(sent({ x: step }), step * 400, 0, false);
    assert.equal(playback.read(step * 400 + 110).value.x, step);
  }
});
