// The objects that stand for entities and seats in a handler. Each holds only an id; its fields
// are accessors that read and write the engine's columns.

import { call, callForVector, checked, op, stream } from './link';
import { load, store } from './live/fields';
import { refusingWrites } from './live/live';
import { copy, placeOf } from './live/place';
import { COST, charge } from './meter';
import { GENERATION_BITS, ROOM_KIND, SEAT_KIND } from './shapes';
import type { KindShape, Point, Shape, Shapes } from './shapes';
import { depthOf, freezeDeep, number } from './values';

export interface Handle {
  readonly id: number;
}

type Accessors = Record<string, PropertyDescriptor & ThisType<Handle>>;

/** By kind. */
export let prototypes: object[] = [];
/** By slot, so that one entity is always the same object. */
const handles: (Handle | undefined)[] = [];
const handleKinds: number[] = [];

export function handleOf(id: number, kind: number): Handle {
  const slot = id >>> GENERATION_BITS;
  const known = handles[slot];
  // An undone spawn gives its id back, and an entity of another kind may get it.
  if (known !== undefined && known.id === id && handleKinds[slot] === kind) return known;
  while (handles.length <= slot) {
    handles.push(undefined);
    handleKinds.push(ROOM_KIND);
  }
  handleKinds[slot] = kind;
  return (handles[slot] = Object.freeze({ __proto__: prototypes[kind], id }));
}

/** The living entity of a declared kind that has this id. */
export function find(id: number): Handle | undefined {
  const kind = checked(call(op.KindOf, id));
  return kind > SEAT_KIND ? handleOf(id >>> 0, kind) : undefined;
}

/** The entities that a search has answered with. */
export function found(answer: number, kind: number): Handle[] {
  const count = checked(answer);
  charge(count * COST.found);
  return streamedHandles(count, kind);
}

export function streamedHandles(count: number, kind: number): Handle[] {
  const listed: Handle[] = [];
  const next = stream();
  for (let at = 0; at < count; at++) listed[at] = handleOf(next(), kind);
  return listed;
}

export function defineKinds(shapes: Shapes): void {
  const common = entityAccessors(shapes);
  prototypes = shapes.kinds.map((kind, at) => {
    if (at === ROOM_KIND) return {};
    const builtIn: Accessors =
      at === SEAT_KIND ? seatAccessors(kind, shapes) : { kind: { value: kind.name }, ...common };
    const accessors: Accessors = { ...builtIn, ...fieldAccessors(kind.fields.fields) };
    // A seat's body names its seat, so in JSON an entity leaves its seat out.
    const leftOut = ['seat', 'options', 'owner'].filter((key) => accessors[key] === builtIn[key]);
    const shown = ['id', ...Object.keys(accessors).filter((key) => !leftOut.includes(key))];
    accessors.toJSON ??= {
      value(): unknown {
        return Object.fromEntries(shown.map((key) => [key, Reflect.get(this, key)]));
      },
    };
    const name = at === SEAT_KIND ? 'seat' : kind.name;
    const misspelt = (key: string): string =>
      `\`${name}\` has no field '${key}'; declare it in game.ts`;
    return Object.freeze(Object.create(refusingWrites(Object.prototype, misspelt), accessors));
  });
}

function fieldAccessors(fields: readonly Shape[]): Accessors {
  return Object.fromEntries(fields.map((shape) => [shape.key, accessor(shape)]));
}

function accessor(shape: Shape): Accessors[string] {
  if (shape.type === 'number') return numberAccessor(shape.word, shape.name);
  if (shape.type === 'vec') return vectorAccessor(shape.word, shape.name, shape.words);
  return {
    get(): unknown {
      return load(shape, placeOf(this.id));
    },
    set(value: unknown): void {
      store(shape, placeOf(this.id), value);
    },
  };
}

// Numbers and vectors are most of what handlers touch, so they go to the engine directly.

function numberAccessor(word: number, name: string): Accessors[string] {
  const { Get, Set } = op;
  return {
    get(): number {
      const value = call(Get, this.id, word);
      return value > -Infinity ? value : checked(value);
    },
    set(value: unknown): void {
      const given = typeof value === 'number' ? value : number(value, name);
      const answer = call(Set, this.id, word, given);
      if (answer !== 0) checked(answer);
    },
  };
}

function vectorAccessor(word: number, name: string, axes: number): Accessors[string] {
  const { Read, SetVector, SetVector3 } = op;
  function setFlat(this: Handle, value: Point): void {
    if (typeof value?.x !== 'number' || typeof value.y !== 'number') depthOf(value, name, 2);
    const answer = call(SetVector, this.id, word, value.x, value.y);
    if (answer !== 0) checked(answer);
  }
  function setDeep(this: Handle, value: Point): void {
    const z = depthOf(value, name, 3);
    const answer = call(SetVector3, this.id, word, value.x, value.y, z);
    if (answer !== 0) checked(answer);
  }
  return {
    get(): unknown {
      const value = callForVector(Read, this.id, word, axes);
      return typeof value === 'object' ? value : checked(value);
    },
    set: axes === 3 ? setDeep : setFlat,
  };
}

function entityAccessors({ columns, dimensions }: Shapes): Accessors {
  return {
    pos: vectorAccessor(columns.pos, 'pos', dimensions),
    vel: vectorAccessor(columns.vel, 'vel', dimensions),
    heading: numberAccessor(columns.heading, 'heading'),
    alive: {
      get(): boolean {
        return checked(call(op.KindOf, this.id)) >= 0;
      },
    },
    owner: {
      get(): Handle | undefined {
        const id = checked(call(op.Get, this.id, columns.owner));
        return checked(call(op.KindOf, id)) === SEAT_KIND ? handleOf(id, SEAT_KIND) : undefined;
      },
    },
    seat: {
      get(): Handle | undefined {
        const seat = checked(call(op.Get, this.id, columns.seat)) - 1;
        const id = seat < 0 ? 0 : checked(call(op.SeatAt, seat));
        return id === 0 ? undefined : handleOf(id, SEAT_KIND);
      },
    },
  };
}

function seatAccessors(kind: KindShape, { teams }: Shapes): Accessors {
  const own = fieldAccessors(kind.own!.fields);
  const body = kind.own!.fields.find(({ key }) => key === 'body')!.word;
  const readOnly = ['index', 'name', 'driver', 'away'].map((key) => [key, { get: own[key].get }]);
  return {
    ...Object.fromEntries(readOnly),
    team: teams.length > 0 ? own.team : { value: null },
    body: {
      get(): Handle | undefined {
        return find(checked(call(op.Get, this.id, body)));
      },
    },
    options: {
      get(): unknown {
        return freezeDeep(copy(kind.options!, placeOf(this.id)));
      },
    },
  };
}
