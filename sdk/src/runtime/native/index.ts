// All that the native compiler starts from. `crates/rules/src/native/snapshot.js` walks it.

import { readFlat, table } from '../boot';
import { handleOf, prototypes, streamedHandles } from '../entities';
import { call, callForVector, log, stream } from '../link';
import { handleAt, load, store, storeContainer } from '../live/fields';
import { enter, placeOf } from '../live/place';
import { COST, charge, exhausted, halt } from '../meter';
import type { Shape } from '../shapes';
import { freezeDeep, isObject, mismatch, read, writeText } from '../values';
import { arrayFrom, arrayMethods, copyItems, sequenceMethods } from './arrays';
import { CompiledMap, CompiledSet } from './collections';
import * as decoding from './decoding';
import * as fields from './fields';
import * as own from './intrinsics';
import {
  foundAtOnce,
  interpret,
  isSpeltOut,
  larger,
  print,
  smaller,
  uncompiled,
} from './intrinsics';
import { leadingInteger, leadingNumber, numberIn, numberMethods } from './numerals';
import { characterAt, characters, stringMethods } from './strings';

const typedArrays = {
  Int8Array,
  Uint8Array,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
};
const { abs, ceil, clz32, floor, fround, imul, round, sqrt, trunc } = Math;
const { entries, freeze, fromEntries, keys, values } = Object;

/** The functions that the compiler knows by these names. */
const intrinsics = {
  ...own,
  ...typedArrays,
  abs,
  ceil,
  clz32,
  floor,
  fround,
  imul,
  round,
  sqrt,
  trunc,
  entries,
  freeze,
  fromEntries,
  keys,
  values,
  Array,
  isArray: Array.isArray,
  isView: ArrayBuffer.isView,
  call,
  callForVector,
  enter,
  halt,
  handleAt,
  handleOf,
  placeOf,
};

/* oxlint-disable no-self-compare */
const isNaN = (value: unknown): boolean => typeof value === 'number' && value !== value;
const isFinite = (value: unknown): boolean => typeof value === 'number' && value - value === 0;

function logPlainly(...parts: unknown[]): void {
  charge(COST.logged);
  let [line, gap] = ['', ''];
  for (const part of parts) {
    if (isObject(part)) uncompiled('console.log of an object');
    if (part === null) charge(COST.access);
    line += `${gap}${part}`;
    gap = ' ';
  }
  print(line);
}

function fromCharCode(...units: number[]): string {
  return own.fromCodePoints(
    units.map((unit) => (unit >= 0 && unit < 0xd800 ? unit | 0 : interpret())),
  );
}

function hasOwn(object: object, key: string): boolean {
  if (own.isLive(object)) interpret();
  return key in object && (Object.keys(object).includes(`${key}`) || interpret());
}

function handlesFound(count: number, kind: number): object[] {
  const [all, next] = [foundAtOnce(kind), stream()];
  return all ?? Array.from({ length: count }, () => handleOf(next(), kind));
}

function freezeCopy(value: unknown): unknown {
  if (Array.isArray(value)) for (const item of value) freezeCopy(item);
  else if (isObject(value)) for (const member of Object.values(value)) freezeCopy(member);
  return Object.freeze(value);
}

/** Each function, with what is compiled in its place. */
const substitutes: readonly (readonly [unknown, unknown])[] = [
  [exhausted, interpret],
  [mismatch, interpret],
  [log, logPlainly],
  [streamedHandles, handlesFound],
  [read, decoding.read],
  [readFlat, (shape: Shape): unknown => decoding.read(shape, stream())],
  [writeText, decoding.writeText],
  [freezeDeep, freezeCopy],
  [storeContainer, fields.storeContainer],
  [Map, CompiledMap],
  [Set, CompiledSet],
  [Array.from, arrayFrom],
  [Array.of, (...items: unknown[]): unknown[] => items],
  [Boolean, (value: unknown): boolean => !!value],
  [Number, (...given: number[]): number => (given.length > 0 ? +given[0] : 0)],
  [String, (...given: unknown[]): string => (given.length > 0 ? `${given[0]}` : '')],
  [String.fromCharCode, fromCharCode],
  [parseInt, leadingInteger],
  [parseFloat, leadingNumber],
  [Object.hasOwn, hasOwn],
  [Number.isNaN, isNaN],
  [Number.isFinite, isFinite],
  [Number.isInteger, (value: number): boolean => isFinite(value) && value % 1 === 0],
  [globalThis.isNaN, (value: number): boolean => isNaN(+value)],
  [globalThis.isFinite, (value: number): boolean => isFinite(+value)],
  [Math.sign, (value: number): number => (value > 0 ? 1 : value < 0 ? -1 : +value)],
  [
    Math.max,
    (...all: number[]): number =>
      isSpeltOut(all) ? larger(...all) : all.reduce((a, b) => larger(a, b), -Infinity),
  ],
  [
    Math.min,
    (...all: number[]): number =>
      isSpeltOut(all) ? smaller(...all) : all.reduce((a, b) => smaller(a, b), Infinity),
  ],
  [
    Object.assign,
    (target: Record<string, unknown>, ...sources: object[]): object => {
      if (!isObject(target)) interpret();
      for (const source of sources) {
        for (const [key, value] of Object.entries(source ?? {})) target[key] = value;
      }
      return target;
    },
  ],
];

const globals = {
  parseInt,
  parseFloat,
  ...typedArrays,
  Array,
  ArrayBuffer,
  Boolean,
  DataView,
  Map,
  Math,
  Number,
  Object,
  Set,
  String,
  Infinity,
  NaN,
  undefined,
  isNaN: globalThis.isNaN,
  isFinite: globalThis.isFinite,
};

/** To be called once the program has started. */
export function native(): object {
  const { itemOf, itemOrUndefined, lengthOf, listMethods, mapMethods, setItem, setLength } = fields;
  const roots = {
    numberIn,
    numberMethods,
    table,
    prototypes,
    globals,
    load,
    store,
    Map: CompiledMap,
    Set: CompiledSet,
    arrayMethods,
    sequenceMethods,
    listMethods,
    mapMethods,
    stringMethods,
    characterAt,
    characters,
    arrayFrom,
    copyItems,
    itemOf,
    itemOrUndefined,
    lengthOf,
    setItem,
    setLength,
  };
  return { roots, intrinsics, substitutes };
}
