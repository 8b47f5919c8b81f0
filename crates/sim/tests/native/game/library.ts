// Constants and functions for programs to use from another file.

import { vec, vec3 } from 'tickroom';
import { dimensions } from './batch';

export const V = dimensions === 2 ? vec : vec3;
export const v = dimensions === 2 ? (x, y) => ({ x, y }) : (x, y, z = 1) => ({ x, y, z });

export const EDGES = [NaN, -0, 0, 0.5, -0.5, 1.5, -2.5, 0.49999999999999994, 1e21, Infinity, -1e-7];
export const WHOLES = [0, -1, 2 ** 31, -(2 ** 31), 2 ** 31 - 1, 2 ** 32, 2 ** 32 - 1, 65536, 7];
export const HUGE = [2 ** 52, 2 ** 52 - 1, -(2 ** 52), 2 ** 51 + 1, 94906267, 3];
export const PRIMES = [2, 3, 5, 7, 11, 13];
export const ROWS = [[1, 2, 3], [], [0.5, -0], [9]];
export const WORDS = ['', 'a', 'b', 'red', 'é', '😀', '10', '9'];
export const MIXED = [1, 'one', null, undefined, true, 2.5, '', 0];
export const UNITS = {
  red: { cost: 3, speed: 1.5, tags: [1, 2], boss: true },
  green: { cost: 0, speed: -0, tags: [] },
  blue: { cost: -8, speed: 4, tags: [5], boss: false },
};
export const PRICES = new Map(Object.entries({ red: 1, a: 2.5, '': -3 }));
export const LUCKY = new Set([1, 3, 7, NaN, -0]);
export const CURVES = [(x) => x * x, (x) => -x, (x, by = 2) => x / by, Math.abs];

const scaler = (by) => (x) => x * by;
export const triple = scaler(3);

export const cycle = (items, at) => items[at % items.length];
export const clamp = (x, low = -8, high = low + 16) => Math.min(Math.max(x, low), high);
export const sum = (...all) => all.reduce((total, x) => total + x, 0);
export const twice = (change, x) => change(change(x));
export const area = ({ n, m = 2 }) => n * m;
export const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));
export const isEven = (n) => n === 0 || isOdd(n - 1);
export const isOdd = (n) => n !== 0 && isEven(n - 1);
export const total = (tree) => (tree ? total(tree.left) + tree.n + total(tree.right) : 0);

export function insert(tree, n) {
  if (!tree) return { n, left: null, right: null };
  if (n < tree.n) tree.left = insert(tree.left, n);
  else tree.right = insert(tree.right, n);
  return tree;
}

export function bump(thing, by = 1) {
  thing.n += by;
  return thing;
}

export class Counter {
  count = 0;
  constructor(step) {
    this.step = step;
  }
  get double() {
    return this.count * 2;
  }
  add(times = 1) {
    this.count += this.step * times;
    return this;
  }
}

export function card(rank, name = 'c') {
  return { rank, suit: 'green', name, tags: [rank, 1], gem: { size: rank / 4 } };
}

/** Prints a value so that -0 differs from 0. */
export function see(value) {
  console.log(typeof value, value, value === 0 && 1 / value);
}

export function seeAll(values) {
  for (const value of values) see(value);
}

export function furnish(owner, n) {
  Object.assign(owner, { u8: 3 * n, i16: -n, u32: 4e9 + n, fix: n / 3, f32: n / 7 });
  owner.numbers = [n, -2, 7, 0];
  owner.grid = [[1, 2], [n], []];
  owner.hand = [card(n), card(9, 'nine'), card(2)];
  owner.pile = [card(5), card(n + 1)];
  owner.stock = { a: n, red: -4 };
  owner.bag = { a: card(1), green: card(n) };
  if (owner.kind) Object.assign(owner, { secret: n, plan: [n, 1] });
}
