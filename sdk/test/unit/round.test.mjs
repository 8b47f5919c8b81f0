// What a view may know of results that are on their way to the disk.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { viewRound } from '../../../target/sdk/src/client/round.js';

const result = { seat: 0, name: 'Ada', score: 3, place: 1 };
const ended = { phase: 'over', number: 2, endsAt: 140, results: [{ ...result, team: '' }] };
const over = { phase: 'over', number: 2, secondsLeft: 2, results: [{ ...result, team: null }] };

function seen(storage) {
  return viewRound({ ...ended, storage }, 100, 20);
}

test('a round whose results are pending is still live, with no time left', () => {
  const live = { phase: 'live', number: 2, secondsLeft: 0, results: [], unsaved: false };
  assert.deepEqual(seen('pending'), live);
});

test('it is over once they are stored, or once the server has stopped waiting', () => {
  assert.deepEqual(seen('final'), { ...over, unsaved: false });
  assert.deepEqual(seen('unsaved'), { ...over, unsaved: true });
});
