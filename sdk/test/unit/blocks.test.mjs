// The blocks example: its pieces, kicks, scoring, lock delay and catalogues.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../../../', import.meta.url));
const GAME = join(ROOT, 'examples/blocks');
const OUT = join(ROOT, 'target/blocks');

// Node 20 cannot load TypeScript, so this compiles the game, to run on the compiled SDK.
const languages = readdirSync(join(GAME, 'texts'));
const sources = ['steps.ts', ...languages.map((file) => `texts/${file}`)];
const tsc = [join(ROOT, 'node_modules/typescript/bin/tsc'), '--ignoreConfig', '--noCheck'];
rmSync(OUT, { recursive: true, force: true });
execFileSync(process.execPath, [...tsc, '--module', 'commonjs', '--outDir', OUT, ...sources], {
  cwd: GAME,
});
mkdirSync(join(OUT, 'node_modules'));
symlinkSync(join(ROOT, 'target/sdk/src'), join(OUT, 'node_modules/tickroom'), 'junction');

const load = createRequire(join(OUT, 'index.js'));
const { ACT } = load('./actions');
const { cellsOf, fresh, landed, moved, shapeAt, turned } = load('./pieces');
const { award, levelAt, rowsPerSecond, spinOf } = load('./scoring');
const { settle } = load('./pile');
const steps = load('./steps').default;

/** Rows as they are seen, top first. */
const pileOf = (...rows) => rows.toReversed().join('');
const at = (shape, x, y, turn = 0) => ({ ...fresh(shape), x, y, turn });
const deal = (seed) => Array.from({ length: 360 }, (_, place) => shapeAt(seed, place));

test('pieces come in bags of seven, with a snake for every five bags', () => {
  for (const seed of [0, 7, 2 ** 32 - 1]) {
    const bagged = deal(seed).filter((shape) => shape !== 'N');
    assert.equal(bagged.length, 350);
    while (bagged.length > 0) assert.equal(bagged.splice(0, 7).sort().join(''), 'IJLOSTZ');
  }
  assert.notDeepEqual(deal(1), deal(2));
});

test('a turn takes the first kick that fits', () => {
  const check = (pile, piece, way, expected, kick) =>
    assert.deepEqual(turned(pile, piece, way), { piece: expected, kick });
  check('', at('T', 3, 5), 1, at('T', 3, 5, 1), 0);
  check('', at('T', -1, 5, 1), -1, at('T', 0, 5), 1);
  check('', at('J', 3, -1), 1, at('J', 2, 0, 1), 2);
  check('', at('I', -2, 5, 1), 1, at('I', 0, 5, 2), 2);
  check('', at('I', 7, 5, 1), -1, at('I', 6, 5), 2);
  check('', at('I', 3, -2), 1, at('I', 4, 0, 1), 4);
  assert.equal(turned('.LLLLLLLLL'.repeat(8), at('I', -2, 0, 1), 1), undefined);
});

test('the last kick makes a T-spin triple', () => {
  const pile = pileOf('LL........', 'L.........', 'L.LLLLLLLL', 'L..LLLLLLL', 'L.LLLLLLLL');
  const { piece, kick } = turned(pile, at('T', 1, 2), 1);
  assert.equal(spinOf(pile, piece, kick), 'full');
  assert.deepEqual(settle(pile, cellsOf(piece), 'T'), {
    pile: pileOf('LL........', 'L.........'),
    rows: [0, 1, 2],
  });
});

test('a T-spin needs three corners, and is a mini without both at its point', () => {
  assert.equal(spinOf('.LLLLLLLLL', at('T', -1, 0, 1), 1), 'mini');
  assert.equal(spinOf('', at('T', -1, 0, 1), 1), 'none');
  assert.equal(
    spinOf(pileOf('L.........', '...LLLLLLL', 'L.LLLLLLLL'), at('T', 0, 0, 2), 0),
    'full',
  );
});

test('scores follow the guideline', () => {
  let state = { combo: 0, streak: false };
  function check(lines, spin, points) {
    state = award(lines, spin, { ...state, level: 2 });
    assert.equal(state.points, 2 * points);
  }
  check(4, 'none', 800);
  check(2, 'full', 1800 + 50);
  check(0, 'full', 400);
  check(1, 'mini', 300);
  check(1, 'none', 100 + 50);
  check(4, 'none', 800 + 100);
  check(0, 'none', 0);
  check(3, 'none', 500);
});

test('lines and time both raise the speed', () => {
  assert.deepEqual(
    [levelAt(9, 39), levelAt(10, 0), levelAt(0, 80), levelAt(999, 0)],
    [1, 2, 3, 20],
  );
  assert.equal(rowsPerSecond(1), 1);
  assert.equal((1 / rowsPerSecond(10)).toFixed(3), '0.064');
});

test('a snake follows its head under a roof, and never turns back', () => {
  const pile = pileOf('LLLLLLL.LL', '........LL');
  assert.equal(moved(pile, fresh('N'), -1), undefined);
  const snake = moved(pile, moved(pile, landed(pile, fresh('N')), -1), -1);
  const cells = cellsOf(snake).map(({ x, y }) => `${x},${y}`);
  assert.deepEqual(cells, ['5,0', '6,0', '7,0', '7,1', '7,2']);
});

/** A board in mid-round, and a function that runs one tick of it. */
function playing(fields) {
  const zeros = 'startTick seed score lines combo fall restTicks resets lowest shiftTicks';
  const board = Object.fromEntries(zeros.split(' ').map((name) => [name, 0]));
  Object.assign(board, { state: 'playing', pile: '', held: 'none', spin: 'none' });
  Object.assign(board, { mode: 'race', level: 1, clock: 1, dealt: 1 }, fields);
  const world = { tick: 1, dt: 1 / 60, tune: { goal: 10_000 }, emit() {} };
  const tick = (input) => steps.board(board, { act: [], shift: 0, ...input }, world);
  return { board, tick };
}

test('a piece rests for half a second, and moves restart that fifteen times', () => {
  function ticksToLock(inputAt) {
    const { board, tick } = playing({ piece: at('O', 4, 0) });
    for (let count = 1; count < 1000; count++) {
      tick(inputAt(count));
      if (board.pile) return count;
    }
  }
  assert.equal(
    ticksToLock(() => ({})),
    30,
  );
  const wiggle = (count) => (count % 10 ? {} : { act: [count % 20 ? ACT.left : ACT.right] });
  assert.equal(ticksToLock(wiggle), 149 + 30);
});

test('a held key moves at once, waits, and then repeats', () => {
  const { board, tick } = playing({ piece: at('O', 4, 10) });
  const columns = Array.from({ length: 14 }, (_, count) => {
    tick({ act: count === 0 ? [ACT.left] : [], shift: -1 });
    return board.piece.x;
  });
  assert.equal(columns.join(''), '33333333322110');
});

test('a full well halves the score in a race, and ends the other modes', () => {
  const outcomes = ['race', 'survival', 'last'].map((mode) => {
    const pile = '.LLLLLLLLL'.repeat(20);
    const { board, tick } = playing({ mode, pile, score: 100, piece: at('O', 4, 20) });
    tick({ act: [ACT.drop] });
    return `${board.state} ${board.score}`;
  });
  assert.deepEqual(outcomes, ['playing 50', 'out 100', 'out 100']);
});

/** Each text's path and placeholders. */
function outline(group, path = '') {
  return Object.entries(group).flatMap(([key, value]) => {
    if (typeof value !== 'string') return outline(value, `${path}${key}.`);
    assert.notEqual(value, '');
    assert.doesNotMatch(value, /[şţõû]/i, 'a look-alike of ș, ț, ő or ű');
    return `${path}${key}${(value.match(/\{\w+\}/g) ?? []).sort().join('')}`;
  });
}

test('the catalogues agree with each other and with the page', () => {
  const { en } = load('./texts/en');
  for (const language of languages.map((file) => file.replace('.ts', ''))) {
    assert.deepEqual(outline(load(`./texts/${language}`)[language]), outline(en));
  }
  const page = readFileSync(join(GAME, 'index.html'), 'utf8');
  for (const [, key] of page.matchAll(/data-(?:text|label)="(\w+)"/g)) assert.ok(en.page[key], key);
});
