// The JSON that `f` and `defineGame` hand to the build.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineGame, f } from './sdk.mjs';

test('a simple field is its name', () => {
  const names = 'u8 u16 u32 i8 i16 i32 fix f32 bit tick angle vec dir ref press held';
  for (const type of names.split(' ')) assert.deepEqual(f[type](), { type });
});

test('options are passed on, misspelt ones too, for the build to judge', () => {
  assert.deepEqual(f.u16({ init: 3, scor: true }), { type: 'u16', init: 3, scor: true });
  assert.deepEqual(f.text(9, { init: 'hi' }), { type: 'text', max: 9, init: 'hi' });
});

test('oneOf takes its names as arguments, or as an array with options', () => {
  const field = { type: 'oneOf', values: ['a', 'b'] };
  assert.deepEqual(f.oneOf('a', 'b'), field);
  assert.deepEqual(f.oneOf(['a', 'b']), field);
  assert.deepEqual(f.oneOf(['a', 'b'], { init: 'b' }), { ...field, init: 'b' });
});

test('fields nest', () => {
  assert.deepEqual(f.map(f.list(f.struct({ on: f.bit() }), 2), 3, { init: { a: [] } }), {
    type: 'map',
    max: 3,
    init: { a: [] },
    of: { type: 'list', max: 2, of: { type: 'struct', fields: { on: { type: 'bit' } } } },
  });
});

test('a game hands back what it is given', () => {
  const [declarations, steps, rules] = [{ seats: 2 }, {}, {}];
  const game = defineGame(declarations);
  assert.equal(game.declarations, declarations);
  assert.equal(game.steps(steps), steps);
  assert.equal(game.rules(rules), rules);
});
