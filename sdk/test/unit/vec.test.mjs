// `vec`, on values that can be worked out by hand.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { vec } from './sdk.mjs';

/** Frozen, like the vectors that rules read, so that a write to an argument throws. */
const v = (x, y) => Object.freeze({ x, y });

const cases = [
  ['add', [v(1, 2), v(3, 5)], v(4, 7)],
  ['sub', [v(1, 2), v(3, 5)], v(-2, -3)],
  ['scale', [v(1, -2), 3], v(3, -6)],
  ['addScaled', [v(1, 2), v(3, 5), 2], v(7, 12)],
  ['dot', [v(1, 2), v(3, 5)], 13],
  ['cross', [v(2, 1), v(3, 5)], 7],
  ['length', [v(3, -4)], 5],
  ['distance', [v(1, 1), v(4, 5)], 5],
  ['unit', [v(3, -4)], v(0.6, -0.8)],
  ['unit', [v(0, 0)], v(0, 0)],
  ['limit', [v(6, 8), 5], v(3, 4)],
  ['limit', [v(3, 4), 6], v(3, 4)],
  ['limit', [v(0, 0), 0], v(0, 0)],
  ['limit', [v(3, 4), -1], v(0, 0)],
  ['lerp', [v(2, 4), v(6, 12), 0.25], v(3, 6)],
  ['lerp', [v(2, 4), v(6, 12), 2], v(10, 20)],
  ['towards', [v(1, 1), v(7, 9), 5], v(4, 5)],
  ['towards', [v(1, 1), v(7, 9), 50], v(7, 9)],
  ['towards', [v(1, 1), v(1, 1), -1], v(1, 1)],
  ['angle', [v(0, 2)], Math.PI / 2],
  ['fromAngle', [Math.PI], v(-1, 0)],
  ['fromAngle', [Math.PI / 2, 3], v(0, 3)],
  ['rotate', [v(2, 1), Math.PI / 2], v(-1, 2)],
  ['perpendicular', [v(2, 1)], v(-1, 2)],
  ['reflect', [v(2, -3), v(0, 1)], v(2, 3)],
  ['reflect', [v(-3, -4), v(0.6, 0.8)], v(3, 4)],
];

function assertClose(actual, expected) {
  assert.ok(Math.abs(actual - expected) < 1e-12, `${actual} is not ${expected}`);
}

for (const [name, args, expected] of cases) {
  test(`${name} of ${JSON.stringify(args)}`, () => {
    const actual = vec[name](...args);
    if (typeof expected === 'number') return assertClose(actual, expected);
    assertClose(actual.x, expected.x);
    assertClose(actual.y, expected.y);
    assert.ok(!args.includes(actual), 'the result is a new object');
  });
}

test('an input can be passed as a vector, and its other members stay behind', () => {
  assert.deepEqual(vec.limit({ x: 0.5, y: 0, dash: true }, 1), { x: 0.5, y: 0 });
});
