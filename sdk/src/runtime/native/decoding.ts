// Values from the engine's stream, built as literals so that they need no memory.

import { isContainer } from '../live/live';
import type { Shape } from '../shapes';
import { entriesOf, fromWord, isObject, vectorAt } from '../values';
import type { Source } from '../values';
import { append, codePoints, fromCodePoints, times, uncompiled, whole } from './intrinsics';

export function read(shape: Shape, next: Source): unknown {
  return valueIn(
    shape,
    times(shape.words, () => next()),
    shape.word,
    next,
  );
}

/** `words` are a row's from the column `first` on. Its lists are still in the stream. */
function valueIn(shape: Shape, words: number[], first: number, next: Source): unknown {
  const at = shape.word - first;
  switch (shape.type) {
    case 'number':
      return shape.whole ? whole(words[at]) : words[at];
    case 'vec':
      return vectorAt(words, at, shape.words);
    case 'struct': {
      const { fields } = shape;
      const member = (index: number): [string, unknown] => [
        fields[index].key,
        valueIn(fields[index], words, first, next),
      ];
      return Object.fromEntries(times(fields.length, member));
    }
    case 'text':
      return fromCodePoints(items(next, next));
    case 'list':
      return items(next, () => read(shape.item, next));
    case 'map':
      return uncompiled('a copy of a map');
    default:
      return fromWord(shape, whole(words[at]));
  }
}

function items<T>(next: Source, item: () => T): T[] {
  const list: T[] = [];
  for (let left = whole(next()); left > 0; left--) append(list, item());
  return list;
}

export function writeText(text: string, out: number[]): void {
  const points = codePoints(text);
  out.push(points.length, ...points);
}

/** Visits each struct, list and map in a value for which `enters` is true, the inner ones first. */
export function eachContainer(
  shape: Shape,
  value: unknown,
  enters: (part: object) => boolean,
  visit: (part: object) => void,
): void {
  if (!isContainer(shape) || !isObject(value) || !enters(value)) return;
  if (shape.type === 'struct') {
    for (const member of shape.fields) {
      if (isContainer(member))
        eachContainer(member, (value as Record<string, unknown>)[member.key], enters, visit);
    }
  } else if (shape.type === 'list' && isContainer(shape.item)) {
    for (const item of value as unknown[]) eachContainer(shape.item, item, enters, visit);
  } else if (isContainer(shape.item)) {
    for (const [, item] of entriesOf(shape, value)) eachContainer(shape.item, item, enters, visit);
  }
  visit(value);
}
