// What happens to the objects that rules hold as values are stored and removed.
//
// The aim is that a write through any reference lands where plain JavaScript would put it, or
// throws:
// - A loose object that is stored becomes the live object of its new place, so sorting keeps
//   references good.
// - A live object that is stored is copied. If it then loses its own place, it goes to the copy:
//   that is a swap, or a move that adds before it removes.
// - Whatever has been copied and cannot stand for the copy is frozen.

import { waived } from '../link';
import type { Shape } from '../shapes';
import { freeze, isObject } from '../values';
import { liveAt } from './fields';
import { isContainer, lives } from './live';
import type { Container, Live } from './live';
import { copy } from './place';
import type { Place } from './place';

/** Makes a field's live object loose, if it has one, and returns its handle. */
export function release(shape: Shape, place: Place): object | undefined {
  const live = place.lives.get(shape);
  if (!live) return undefined;
  waived(() => live.detach());
  live.loose = true;
  place.lives.delete(shape);
  return live.handle;
}

/** Releases a part of something that is being released, through which rules can reach it. */
export function releasePart(shape: Shape, place: Place): object | undefined {
  const live = place.lives.get(shape);
  if (live) live.seen = true;
  return release(shape, place);
}

/** To be called once `value` has been written to a field. */
export function settle(shape: Shape, place: Place, value: unknown): void {
  if (!isContainer(shape) || !isObject(value)) return;
  const live = lives.get(value);
  if (live && !live.loose) {
    (live.copies ??= []).push(liveAt(shape, place));
    return;
  }
  const parts = containersIn(shape, value);
  if (live && fits(live, shape)) moveTo(live, shape, place);
  else freeze(value);
  for (const [key, part] of parts) settle(...liveAt(shape, place).locate(key), part);
}

/** To be called, after `settle`, with what a write has displaced. */
export function followCopies(displaced: unknown): void {
  const live = lives.get(displaced);
  if (!live?.loose) return;
  const copies = live.copies?.filter((other) => other.seen || !other.loose) ?? [];
  live.copies = undefined;
  if (copies.length === 1 && canStandFor(live, copies[0])) {
    const [{ shape, place }] = copies;
    settle(shape, place, displaced);
    return;
  }
  for (const [, part] of containersIn(live.shape, live.handle)) followCopies(part);
  if (copies.length > 0) freezeLoose(live.handle);
}

function canStandFor(live: Live, other: Live): boolean {
  return (
    !other.seen &&
    fits(live, other.shape) &&
    waived(() => equal(live.handle, copy(other.shape, other.place)))
  );
}

/** Whether a loose object would lose nothing by taking on this shape. */
function fits(live: Live, shape: Container): boolean {
  if (live.shape.type !== shape.type || Object.isFrozen(live.handle)) return false;
  if (shape.type !== 'struct') return true;
  return Object.keys(live.handle).every((key) => shape.fields.some((field) => field.key === key));
}

function moveTo(live: Live, shape: Container, place: Place): void {
  live.shape = shape;
  live.place = place;
  live.loose = false;
  live.attach();
  place.lives.set(shape, live);
}

/** The members, items or entries of a value that are structs, lists or maps. */
function containersIn(shape: Container, value: object): [string, unknown][] {
  if (shape.type !== 'struct') return isContainer(shape.item) ? partsOf(value) : [];
  const members = value as Record<string, unknown>;
  return shape.fields.filter(isContainer).map(({ key }) => [key, members[key]]);
}

function partsOf(value: object): [string, unknown][] {
  return value instanceof Map ? [...value] : Object.entries(value);
}

/** Freezes a value, but not the parts of it that are live. */
function freezeLoose(value: unknown): void {
  if (!isObject(value) || lives.get(value)?.loose === false) return;
  freeze(value);
  for (const [, part] of partsOf(value)) freezeLoose(part);
}

function equal(one: unknown, other: unknown): boolean {
  if (!isObject(one) || !isObject(other)) return one === other;
  const [parts, others] = [partsOf(one), partsOf(other)];
  return (
    parts.length === others.length &&
    parts.every(([key, part], at) => key === others[at][0] && equal(part, others[at][1]))
  );
}
