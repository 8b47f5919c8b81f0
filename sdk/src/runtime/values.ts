// JavaScript values to and from the engine's stream of numbers: a row's words, then each of its
// lists as a length and that many rows. Rounding is the engine's job, not this file's.

import { KEY, numbering } from './shapes';
import type { ItemsShape, Point, Shape, StructShape, TextShape } from './shapes';

/** Gives the next number of a stream. */
export type Source = () => number;

/** A row as it was streamed, indexed by column. */
export interface Row {
  words: ArrayLike<number>;
  readonly lists: List[];
}

export interface List {
  readonly shape: ItemsShape | TextShape;
  /** Code points for a text, else rows. */
  items: (Row | number)[];
  value: unknown;
}

export function read(shape: Shape, next: Source): unknown {
  return valueOf(shape, readRow(shape, next, false));
}

function readRow(shape: Shape, next: Source, keyed: boolean): Row {
  const words: number[] = [];
  for (let at = 0; at < shape.words; at++) words[shape.word + at] = next();
  const row: Row = { words, lists: [] };
  if (keyed) readLists(KEY, row, next);
  readLists(shape, row, next);
  return row;
}

/** Reads the lists of one field into a row. */
export function readLists(shape: Shape, row: Row, next: Source): void {
  if (shape.lists === 0) return;
  if (shape.type === 'struct') {
    for (const member of shape.fields) readLists(member, row, next);
  } else if (shape.type === 'text' || shape.type === 'list' || shape.type === 'map') {
    const items = readItems(shape, next);
    row.lists[shape.list] = { shape, items, value: collect(shape, items) };
  }
}

export function readItems(shape: ItemsShape | TextShape, next: Source): (Row | number)[] {
  const items: (Row | number)[] = [];
  for (let left = next(); left > 0; left--) {
    items.push(shape.type === 'text' ? next() : readRow(shape.item, next, shape.type === 'map'));
  }
  return items;
}

export function readText(next: Source): string {
  return read(KEY, next) as string;
}

export function keyOf(entry: Row): string {
  return entry.lists[KEY.list].value as string;
}

/** The string, array or Map that a list's items make. */
export function collect(shape: ItemsShape | TextShape, items: readonly (Row | number)[]): unknown {
  if (shape.type === 'text') {
    return (items as number[]).map((point) => String.fromCodePoint(point)).join('');
  }
  const rows = items as Row[];
  if (shape.type === 'list') return rows.map((row) => valueOf(shape.item, row));
  return new Map(rows.map((row) => [keyOf(row), valueOf(shape.item, row)]));
}

export function valueOf(shape: Shape, row: Row): unknown {
  switch (shape.type) {
    case 'number':
      return row.words[shape.word];
    case 'struct': {
      const value: Record<string, unknown> = {};
      const { fields } = shape;
      for (let at = 0; at < fields.length; at++) value[fields[at].key] = valueOf(fields[at], row);
      return value;
    }
    case 'bit':
    case 'ref':
    case 'pulse':
    case 'oneOf':
      return fromWord(shape, row.words[shape.word]);
    case 'vec':
      return vectorAt(row.words, shape.word, shape.words);
    default:
      return row.lists[shape.list].value;
  }
}

export function vectorAt(numbers: ArrayLike<number>, at: number, axes: number): Point {
  const x = numbers[at];
  const y = numbers[at + 1];
  return axes === 3 ? { x, y, z: numbers[at + 2] } : { x, y };
}

export function fromWord(shape: Shape, word: number): unknown {
  if (shape.type === 'bit') return word !== 0;
  if (shape.type === 'pulse') return unpackPulses(word);
  if (shape.type === 'ref') return word === 0 ? null : word;
  return shape.type === 'oneOf' ? shape.values[word] : word;
}

export function toWord(shape: Shape, value: unknown): number {
  if (shape.type === 'bit') return value ? 1 : 0;
  if (shape.type === 'ref')
    return value === null || value === undefined ? 0 : idOf(value, shape.name);
  if (shape.type === 'pulse') return packPulses([value].flat(), shape.name);
  if (shape.type === 'oneOf') {
    const at = shape.values.indexOf(value as string);
    if (at < 0) throw mismatch(shape.name, `one of '${shape.values.join("', '")}'`, value);
    return at;
  }
  return typeof value === 'boolean' ? Number(value) : number(value, shape.name);
}

/** A pulse's word has a byte for each value, one more than the value, lowest first. */
function unpackPulses(word: number): number[] {
  const values: number[] = [];
  for (let rest = word; rest > 0; rest >>>= 8) values.push((rest & 255) - 1);
  return values;
}

function packPulses(values: readonly unknown[], name: string): number {
  if (values.length > 4) throw mismatch(name, 'at most 4 values at once', values);
  return values.reduceRight<number>((word, value) => {
    const fits = typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < 255;
    if (!fits) throw mismatch(name, 'a whole number from 0 to 254', value);
    return word * 256 + value + 1;
  }, 0);
}

export function number(value: unknown, name: string): number {
  if (typeof value !== 'number') throw mismatch(name, 'a number', value);
  return value;
}

/** Checks a vector, and returns its `z`. With two axes that is 0, whatever else the value has. */
export function depthOf(value: unknown, name: string, axes: number): number {
  const given = value as Partial<Point> | null | undefined;
  const z = axes === 3 ? given?.z : 0;
  if (typeof given?.x === 'number' && typeof given.y === 'number' && typeof z === 'number')
    return z;
  if (axes === 2) throw mismatch(name, 'a vector such as { x: 1, y: 0 }', value);
  if (typeof given?.x !== 'number' || z !== undefined) {
    throw mismatch(name, 'a vector such as { x: 1, y: 0, z: 0 }', value);
  }
  throw new TypeError(`\`${name}\` takes a vector with \`z\`; in 3D use \`vec3\`, not \`vec\``);
}

/** The id of an entity, or an id as it is. */
export function idOf(value: unknown, name: string): number {
  const id = typeof value === 'object' ? (value as { id?: unknown } | null)?.id : value;
  if (typeof id !== 'number') throw mismatch(name, 'an entity or its id', value);
  return id;
}

export function mismatch(name: string, expected: string, value: unknown): TypeError {
  let given = Array.isArray(value) ? 'an array' : `this ${typeof value}`;
  if (typeof value === 'string') given = `'${value.slice(0, 40)}'`;
  else if (value === null || !['object', 'function'].includes(typeof value)) given = String(value);
  return new TypeError(`\`${name}\` takes ${expected}, not ${given}`);
}

export function refuseStrays(what: string, { fields }: StructShape, given: object): void {
  const stray = Object.keys(given).find((key) => !fields.some((field) => field.key === key));
  if (stray !== undefined) numbering(what, fields)(stray);
}

/** The stream for a value. Members of a struct that are left out take their `init`. */
export function encode(shape: Shape, value: unknown): number[] {
  const out: number[] = [];
  writeWords(shape, value, out);
  if (shape.lists > 0) writeLists(shape, value, out);
  return out;
}

/** The stream for some items of a list, or for some entries of a map. */
export function encodeItems(shape: ItemsShape, items: readonly unknown[], out: number[]): number[] {
  out.push(items.length);
  for (const item of items) {
    const value = shape.type === 'map' ? (item as unknown[])[1] : item;
    writeWords(shape.item, value, out);
    if (shape.type === 'map') writeLists(KEY, (item as unknown[])[0], out);
    writeLists(shape.item, value, out);
  }
  return out;
}

function memberOf(struct: unknown, member: Shape): unknown {
  const value = (struct as Record<string, unknown>)[member.key];
  // A member named like one of Object's own methods must not pick that method up.
  return value === undefined || (typeof value === 'function' && member.key in {})
    ? member.init
    : value;
}

function writeWords(shape: Shape, value: unknown, out: number[]): void {
  if (shape.type === 'struct') {
    if (!isObject(value)) throw mismatch(shape.name, 'an object', value);
    for (const member of shape.fields) {
      if (member.words > 0) writeWords(member, memberOf(value, member), out);
    }
  } else if (shape.type === 'vec') {
    const z = depthOf(value, shape.name, shape.words);
    out.push((value as Point).x, (value as Point).y);
    if (shape.words === 3) out.push(z);
  } else if (shape.words > 0) {
    out.push(toWord(shape, value));
  }
}

function writeLists(shape: Shape, value: unknown, out: number[]): void {
  if (shape.type === 'struct') {
    if (!isObject(value)) throw mismatch(shape.name, 'an object', value);
    for (const member of shape.fields) {
      if (member.lists > 0) writeLists(member, memberOf(value, member), out);
    }
  } else if (shape.type === 'text') {
    if (typeof value !== 'string') throw mismatch(shape.name, 'a string', value);
    writeText(value, out);
  } else if (shape.type === 'list') {
    if (!Array.isArray(value)) throw mismatch(shape.name, 'an array', value);
    encodeItems(shape, value, out);
  } else if (shape.type === 'map') {
    encodeItems(shape, entriesOf(shape, value), out);
  }
}

export function writeText(text: string, out: number[]): void {
  const start = out.push(0);
  for (const char of text) out.push(char.codePointAt(0)!);
  out[start - 1] = out.length - start;
}

export function entriesOf(shape: ItemsShape, value: unknown): [string, unknown][] {
  if (value instanceof Map) return [...value];
  if (!isObject(value) || Array.isArray(value)) {
    throw mismatch(shape.name, 'a Map or an object', value);
  }
  return Object.entries(value);
}

export function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** `Object.freeze`, which also holds for a Map. */
export function freeze(value: object): void {
  if (value instanceof Map && !Object.isFrozen(value)) {
    for (const name of MAP_WRITES) Object.defineProperty(value, name, { value: refuseMapWrite });
  }
  Object.freeze(value);
}

const MAP_WRITES = ['set', 'delete', 'clear', 'getOrInsert', 'getOrInsertComputed'];

function refuseMapWrite(): never {
  throw new TypeError('this Map is a copy, so changing it would do nothing; change the field');
}

export function freezeDeep<T>(value: T): T {
  if (isObject(value)) {
    freeze(value);
    for (const part of value instanceof Map ? value.values() : Object.values(value)) {
      freezeDeep(part);
    }
  }
  return value;
}
