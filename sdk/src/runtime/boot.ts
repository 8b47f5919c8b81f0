// The top of every script: it lists a game's handlers, and calls one when the engine asks.

import { defineKinds, handleOf } from './entities';
import type { Handle } from './entities';
import { former } from './former';
import { harden } from './harden';
import { keepLayout } from './layouts';
import { call, checked, connect, link, op, push, stream } from './link';
import { forgetPlaces, hasPlaces } from './live/place';
import { begin, halted, left, units } from './meter';
import { SEAT_KIND } from './shapes';
import type { Shapes, StructShape } from './shapes';
import { encode, mismatch, read } from './values';
import { makeWorld } from './world';

export interface Program {
  /** JSON of the declarations, and of each handler's key path. */
  describe(): string;
  start(shapes: Shapes): void;
  harden(): void;
  /** Returns the units used, or `-1 - units` after reporting what the handler threw. */
  run(handler: number, subject: number, tick: number, units: number): number;
}

type Handler = (...args: unknown[]) => unknown;

interface Listed {
  readonly path: readonly string[];
  readonly handler: Handler;
}

interface Scope {
  readonly shapes: Shapes;
  /** Of the handler's subject. */
  readonly kind: number;
  readonly world: object;
}

/** What a host's script adds to the one that browsers get. */
export interface Extension {
  /** For `world`. */
  methods(shapes: Shapes): object;
  /** `path` starts below the kind. Undefined for a handler that it does not know. */
  caller(
    path: readonly string[],
    handler: Handler,
    scope: Scope,
  ): ((subject: number) => void) | undefined;
}

interface Joining {
  embody(seat: Handle, kind: unknown, at: unknown, fields: unknown): void;
}

/** By handler: what runs it. */
export let table: ((subject: number) => void)[] = [];

/** Steps come first, so they have the same numbers in a script that has no rules. */
export function boot(
  game: { declarations?: unknown } | undefined,
  steps: unknown,
  rules: unknown,
  extension?: Extension,
): Program {
  const listed = [...list(['steps'], steps), ...list(['rules'], rules)];
  return {
    describe() {
      if (!game?.declarations)
        throw new TypeError('game.ts must `export const game = defineGame({ ... })`');
      const handlers = listed.map(({ path }) => path);
      const hasRules = rules !== undefined;
      return JSON.stringify({ declarations: game.declarations, handlers, hasRules }, withoutLoss);
    },
    start(shapes) {
      connect(shapes);
      for (const writable of [true, false]) keepLayout(['x', 'y', 'z'], writable);
      defineKinds(shapes);
      const world = makeWorld(shapes, extension?.methods(shapes));
      table = listed.map((entry) => caller(entry, shapes, world, extension));
    },
    harden,
    run(handler, subject, tick, budget) {
      begin(budget, tick);
      if (hasPlaces) forgetPlaces();
      try {
        table[handler](subject);
      } catch (error) {
        const used = budget - left();
        // A refusal stops its handler too, but is no error.
        if (halted() && used <= budget) return used;
        link.report(error);
        return -1 - used;
      }
      return budget - (units < 0 ? left() : units);
    },
  };
}

/** JSON would drop these values or empty them, and the engine would never see the mistake. */
function withoutLoss(_: string, value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  if (typeof value === 'function') return 'a function';
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

/** Every function in a tree of objects. The engine checks the paths. */
function list(path: readonly string[], node: unknown): Listed[] {
  if (node === undefined) return [];
  if (typeof node === 'function') return [{ path, handler: node as Handler }];
  if (typeof node !== 'object' || node === null) throw mismatch(path.join('.'), 'a function', node);
  return Object.entries(node).flatMap(([key, child]) => list([...path, key], child));
}

/** Makes the function that reads a handler's input or payload from the start of the stream. */
function argumentReader(shape: StructShape): () => unknown {
  const keys = shape.fields.map(({ key }) => key);
  const bits = shape.fields.map(({ type }) => type === 'bit');
  const flat = shape.fields.every(({ type }) => type === 'number' || type === 'bit');
  if (!flat || shape.words > link.io.length) return () => read(shape, stream());
  keepLayout(keys, true);
  return () => readFlat(shape, keys, bits);
}

/** Most input is only numbers and bits, and every step reads one, so it skips the general decoder. */
export function readFlat(
  _: StructShape,
  keys: readonly string[],
  bits: readonly boolean[],
): unknown {
  const { io } = link;
  const value: Record<string, unknown> = {};
  for (let at = 0; at < keys.length; at++) value[keys[at]] = bits[at] ? io[at] !== 0 : io[at];
  return value;
}

/** Makes the function that gives a handler its arguments, and acts on what it returns. */
function caller(
  { path, handler }: Listed,
  shapes: Shapes,
  world: object,
  extension: Extension | undefined,
): (subject: number) => void {
  const isStep = path[0] === 'steps';
  const ofKind = isStep || path[1] === 'kinds';
  const kindName = path[isStep ? 1 : 2];
  const kind = ofKind ? shapes.kinds.findIndex(({ name }) => name === kindName) : SEAT_KIND;
  const below = isStep ? ['step'] : path.slice(ofKind ? 3 : 1);
  const extended = extension?.caller(below, handler, { shapes, kind, world });
  if (extended) return extended;
  const [role, message] = below;
  const named = (declared: readonly StructShape[]): StructShape =>
    declared.find(({ name }) => name === message)!;
  const given = (shape: StructShape): ((subject: number) => void) => {
    const argument = argumentReader(shape);
    return (subject) => handler(handleOf(subject, kind), argument(), world);
  };

  if (role === 'step' && shapes.kinds[kind].player) return given(shapes.input);
  if (role === 'commands') return given(named(shapes.commands));
  if (role === 'on') {
    const shape = named(shapes.events);
    const payload = argumentReader(shape);
    return ofKind ? given(shape) : () => handler(payload(), world);
  }
  if (role === 'think') {
    const result = { ...shapes.input, name: "think's result" };
    return (subject) => {
      push(encode(result, handler(handleOf(subject, kind), world) ?? {}));
      checked(call(op.Steer));
    };
  }
  if (role === 'join') {
    return (subject) => {
      const seat = handleOf(subject, kind);
      const body = handler(seat, world) as Record<string, unknown> | null | undefined;
      if (body) (world as Joining).embody(seat, body.kind, body.at, body.fields);
    };
  }
  if (role === 'migrate') return () => handler(world, former);
  if (ofKind || role === 'leave') return (subject) => handler(handleOf(subject, kind), world);
  return () => handler(world);
}
