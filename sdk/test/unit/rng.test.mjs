// `rng`: repeatable, even, and strict about its arguments.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rng } from './sdk.mjs';

/** Checks that `draw(0)`, `draw(1)`... give each of `outcomes` results within 5% of its share. */
function assertEven(outcomes, draw) {
  const share = 10_000;
  const counts = new Map();
  for (let i = 0; i < outcomes * share; i++) {
    const outcome = draw(i);
    counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  }
  assert.equal(counts.size, outcomes);
  for (const [outcome, count] of counts) {
    assert.ok(Math.abs(count - share) < share * 0.05, `${outcome} came up ${count} times`);
  }
}

test('a seed names the same sequence in every version, since replays depend on it', () => {
  const sequence = rng(42);
  const words = Array.from({ length: 3 }, () => sequence.next() * 2 ** 32);
  assert.deepEqual(words, [310834301, 4213354605, 2761216331]);
});

test('int and pick are even', () => {
  const sequence = rng(0);
  assertEven(6, () => sequence.int(6));
  assertEven(3, () => sequence.pick(['a', 'b', 'c']));
});

test('neighbouring seeds give unrelated numbers', () => {
  assertEven(16, (seed) => `${rng(seed).int(4)} then ${rng(seed + 1).int(4)}`);
});

test('shuffle gives every order equally often, and leaves its argument alone', () => {
  const sequence = rng(-7);
  const items = Object.freeze(['a', 'b', 'c', 'd']);
  assertEven(24, () => sequence.shuffle(items).join(''));
  assert.deepEqual(sequence.shuffle([]), []);
});

test('a frozen sequence throws, so none can keep state between handlers unseen', () => {
  assert.throws(() => Object.freeze(rng(1)).next(), TypeError);
});

test('bad arguments are named', () => {
  assert.throws(() => rng(0.5), /whole number, and got 0.5/);
  assert.throws(() => rng(1).int(0), /1 or more, and got 0/);
  assert.throws(() => rng(1).pick([]), /empty array/);
});
