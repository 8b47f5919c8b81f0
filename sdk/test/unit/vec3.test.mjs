// `vec3`, on values that can be worked out by hand.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { vec3 } from './sdk.mjs';

const v = (x, y, z) => Object.freeze({ x, y, z });
const QUARTER = Math.PI / 2;

const cases = [
  ['add', [v(1, 2, 3), v(3, 5, 7)], v(4, 7, 10)],
  ['sub', [v(1, 2, 3), v(3, 5, 7)], v(-2, -3, -4)],
  ['scale', [v(1, -2, 3), 3], v(3, -6, 9)],
  ['addScaled', [v(1, 2, 3), v(3, 5, 7), 2], v(7, 12, 17)],
  ['dot', [v(1, 2, 3), v(3, 5, 7)], 34],
  ['cross', [v(1, 2, 3), v(3, 5, 7)], v(-1, 2, -1)],
  ['length', [v(2, -3, 6)], 7],
  ['distance', [v(1, 1, 1), v(3, 4, 7)], 7],
  ['unit', [v(0, 3, -4)], v(0, 0.6, -0.8)],
  ['unit', [v(0, 0, 0)], v(0, 0, 0)],
  ['limit', [v(4, 6, 12), 7], v(2, 3, 6)],
  ['limit', [v(2, 3, 6), 9], v(2, 3, 6)],
  ['lerp', [v(1, 2, 3), v(3, 6, 9), 0.5], v(2, 4, 6)],
  ['towards', [v(1, 1, 1), v(5, 7, 13), 7], v(3, 4, 7)],
  ['towards', [v(1, 1, 1), v(5, 7, 13), 99], v(5, 7, 13)],
  ['reflect', [v(1, 2, -3), v(0, 0, 1)], v(1, 2, 3)],
  ['flat', [v(1, 2, 3)], v(1, 0, 3)],
  ['fromAngles', [0], v(0, 0, -1)],
  ['fromAngles', [QUARTER, Math.asin(0.6), 5], v(-4, 3, 0)],
  ['heading', [v(-4, 3, 0)], QUARTER],
  ['heading', [v(0, 0, 0)], 0],
  ['pitch', [v(0, -3, 4)], -Math.asin(0.6)],
  ['rotate', [v(1, 2, -3), QUARTER], v(-3, 2, -1)],
];

test('every function of vec3', () => {
  const rounded = (value) =>
    JSON.stringify(value, (_, part) => (typeof part === 'number' ? +part.toFixed(9) : part));
  for (const [name, args, expected] of cases) {
    assert.equal(rounded(vec3[name](...args)), rounded(expected), name);
  }
  assert.deepEqual(new Set(cases.map(([name]) => name)), new Set(Object.keys(vec3)));
});
