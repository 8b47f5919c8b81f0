// The methods of strings. `../builtins/methods.ts` has already charged for those that it routes.

import { within } from './arrays';
import {
  append,
  codePoints,
  fromCodePoints,
  interpret,
  part,
  uncompiled,
  unitAt,
  whole,
} from './intrinsics';

/** An index from 0 to `length`, for the methods that do not count from the end. */
function clamped(given: number | undefined, length: number, otherwise: number): number {
  return given !== undefined && given < 0 ? 0 : within(given, length, otherwise);
}

function hasAt(text: string, wanted: string, start: number): boolean {
  const { length } = wanted;
  if (start < 0 || start + length > text.length) return false;
  for (let at = 0; at < length; at++) {
    if (unitAt(text, start + at) !== unitAt(wanted, at)) return false;
  }
  return true;
}

function search(text: string, wanted: string, from: number): number {
  for (let at = from; at <= text.length; at++) if (hasAt(text, wanted, at)) return at;
  return -1;
}

function padding(text: string, length: number, filler: string): string {
  const missing = whole(Math.trunc(length)) - text.length;
  if (missing <= 0 || filler === '') return '';
  return part(filler.repeat(Math.ceil(missing / filler.length)), 0, missing);
}

/** Moves the letters from `first` on. Beyond ASCII, case takes Unicode's tables. */
function recased(text: string, first: number, by: number): string {
  const moved = codePoints(text).map((point) => {
    if (point > 127) interpret();
    return point >= first && point < first + 26 ? point + by : point;
  });
  return fromCodePoints(moved);
}

/** `text[index]` */
export function characterAt(text: string, index: number): string | undefined {
  const at = whole(index);
  return at >= 0 && at < text.length ? part(text, at, at + 1) : undefined;
}

/** What a loop over a string visits. */
export function characters(text: string): string[] {
  return codePoints(text).map((point) => fromCodePoints([point]));
}

/** Beyond ASCII, white space takes Unicode's tables. */
function isSpace(unit: number): boolean {
  const isUnsure = unit === 0xa0 || unit === 0x1680 || unit === 0xfeff;
  if (isUnsure || (unit >= 0x2000 && unit <= 0x3000)) interpret();
  return unit === 32 || (unit >= 9 && unit <= 13);
}

/** A `$` in a replacement may stand for something else. */
function literal(replacement: string): string {
  if (typeof replacement !== 'string') return uncompiled('a replacement that is not a string');
  return replacement.includes('$') ? interpret() : replacement;
}

export const stringMethods: ThisType<string> = {
  at(given: number = 0): string | undefined {
    const index = Math.trunc(given);
    return characterAt(this, index < 0 ? this.length + index : index);
  },
  charAt(index: number = 0): string {
    return characterAt(this, Math.trunc(index)) ?? '';
  },
  charCodeAt(index: number = 0): number {
    const at = whole(Math.trunc(index));
    return at >= 0 && at < this.length ? unitAt(this, at) : NaN;
  },
  indexOf(wanted: string, from?: number): number {
    return search(this, `${wanted}`, clamped(from, this.length, 0));
  },
  includes(wanted: string, from?: number): boolean {
    return this.indexOf(wanted, from) >= 0;
  },
  startsWith(wanted: string, from?: number): boolean {
    return hasAt(this, `${wanted}`, clamped(from, this.length, 0));
  },
  endsWith(wanted: string, to?: number): boolean {
    return hasAt(this, `${wanted}`, clamped(to, this.length, this.length) - `${wanted}`.length);
  },
  slice(from?: number, to?: number): string {
    const start = within(from, this.length, 0);
    return part(this, start, Math.max(start, within(to, this.length, this.length)));
  },
  substring(from?: number, to?: number): string {
    const ends = [clamped(from, this.length, 0), clamped(to, this.length, this.length)];
    return part(this, Math.min(...ends), Math.max(...ends));
  },
  split(given?: string, limit?: number): string[] {
    if (given === undefined || limit !== undefined) interpret();
    const [separator, parts]: [string, string[]] = [`${given}`, []];
    if (separator === '') return Array.from({ length: this.length }, (_, at) => this.charAt(at));
    let start = 0;
    for (let end; (end = search(this, separator, start)) >= 0; start = end + separator.length) {
      append(parts, part(this, start, end));
    }
    append(parts, part(this, start, this.length));
    return parts;
  },
  repeat(count: number): string {
    if (!(count >= 0)) interpret();
    let repeated = '';
    for (let left = whole(Math.trunc(count)); left > 0; left--) repeated = repeated + this;
    return repeated;
  },
  padStart(length: number, filler: string = ' '): string {
    return padding(this, length, `${filler}`) + this;
  },
  padEnd(length: number, filler: string = ' '): string {
    return this + padding(this, length, `${filler}`);
  },
  trimStart(): string {
    let start = 0;
    while (start < this.length && isSpace(unitAt(this, start))) start++;
    return part(this, start, this.length);
  },
  trimEnd(): string {
    let end = this.length;
    while (end > 0 && isSpace(unitAt(this, end - 1))) end--;
    return part(this, 0, end);
  },
  trim(): string {
    return this.trimStart().trimEnd();
  },
  replace(given: string, replacement: string): string {
    const [wanted, added] = [`${given}`, literal(replacement)];
    const at = search(this, wanted, 0);
    return at < 0 ? this : part(this, 0, at) + added + part(this, at + wanted.length, this.length);
  },
  replaceAll(given: string, replacement: string): string {
    const [wanted, added] = [`${given}`, literal(replacement)];
    if (wanted === '') interpret();
    let [replaced, start] = ['', 0];
    for (let at; (at = search(this, wanted, start)) >= 0; start = at + wanted.length) {
      replaced = replaced + part(this, start, at) + added;
    }
    return replaced + part(this, start, this.length);
  },
  toString(): string {
    return this;
  },
  toUpperCase(): string {
    return recased(this, 97, -32);
  },
  toLowerCase(): string {
    return recased(this, 65, 32);
  },
};
