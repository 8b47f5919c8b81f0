// The `world` that handlers are given. Each method checks its arguments' types and makes one engine
// call; the engine decides what a step, a command or a rule is allowed to do.

import { castMethods } from './casts';
import { found } from './entities';
import type { Handle } from './entities';
import { call, checked, op, push, random } from './link';
import { load } from './live/fields';
import { copy, placeOf } from './live/place';
import { halt, left, tick } from './meter';
import { GENERATION_BITS, KEY, ROOM_ID, ROOM_KIND, SEAT_KIND, numbering } from './shapes';
import type { Point, Shapes, StructShape } from './shapes';
import { ORIGIN, spaceMethods } from './space';
import { depthOf, encode, freezeDeep, idOf, mismatch, number } from './values';
import { wayMethods } from './ways';

export function makeWorld(shapes: Shapes, more?: object): object {
  const { tickRate } = shapes;
  const spots = new Map(Object.entries(freezeDeep(shapes.map.spots)));
  const zones = new Map(shapes.zones.map((name, at) => [name, at]));
  const shared = shapes.kinds[ROOM_KIND].fields;
  return Object.freeze({
    get tick(): number {
      return tick;
    },
    dt: 1 / tickRate,
    tune: strictTune(shapes.tune),
    round: makeRound(shapes),
    get shared(): unknown {
      return load(shared, placeOf(ROOM_ID));
    },
    get seats(): Handle[] {
      return found(call(op.Seats), SEAT_KIND);
    },
    get unitsLeft(): number {
      return Math.max(0, left() - checked(call(op.Units)));
    },
    random,
    pick(items: readonly unknown[]): unknown {
      if (!(items?.length > 0)) throw mismatch('world.pick', 'an array that is not empty', items);
      return items[Math.floor(random() * items.length)];
    },
    spots(name: string): readonly Point[] {
      return spots.get(name) ?? lacks('spots', name, [...spots.keys()]);
    },
    inZone(name: string, at: Point): boolean {
      const zone = zones.get(name) ?? lacks('zone', name, shapes.zones);
      const z = depthOf(at, 'world.inZone', shapes.dimensions);
      return checked(call(op.InZone, zone, at.x, at.y, z)) === 1;
    },
    ticks: (seconds: number): number => Math.round(number(seconds, 'world.ticks') * tickRate),
    ...spaceMethods(shapes),
    ...castMethods(shapes),
    ...wayMethods(shapes),
    ...messageMethods(shapes),
    ...roundMethods(shapes),
    ...more,
  });
}

function lacks(what: string, name: string, known: readonly string[]): never {
  const names = known.join(', ') || 'none';
  throw new RangeError(`the map has no ${what} named '${name}'; it has: ${names}`);
}

/** A misspelt name throws. As `undefined` it would be stored as 0, and wipe the field unnoticed. */
function strictTune(tune: Shapes['tune']): object {
  const declared = numbering(
    'tune',
    Object.keys(tune).map((name) => ({ name })),
  );
  const misses = new Proxy(Object.freeze({}), {
    get: (plain, key) =>
      typeof key === 'symbol' || key === 'toJSON' || key in plain
        ? Reflect.get(plain, key)
        : declared(key),
  });
  return Object.freeze(Object.setPrototypeOf({ ...tune }, misses));
}

/** Makes a function that streams a message's payload and returns the message's number. */
export function streaming(
  what: string,
  declared: readonly StructShape[],
): (name: string, payload: unknown) => number {
  const numberOf = numbering(what, declared);
  const payloads = declared.map((shape) => ({ ...shape, name: `the payload of ${shape.name}` }));
  return (name, payload = {}) => {
    const message = numberOf(name);
    push(encode(payloads[message], payload));
    return message;
  };
}

function addressee(one: unknown): number {
  if (typeof one === 'number' && one < 1 << GENERATION_BITS)
    throw mismatch('to', 'a seat itself', one);
  return idOf(one ?? 0, 'to');
}

/**
 * Tells the engine who the next effect is for, and returns its range or -1. A `to` that names
 * nobody reaches nobody, and a misspelt key throws: a slip must never make a secret public.
 */
function address(audience: object, at: unknown): number {
  const { to, within, ...rest } = audience as { to?: unknown; within?: unknown };
  if (Object.keys(rest).length > 0 || !('to' in audience || 'within' in audience)) {
    throw mismatch('world.emit', 'an audience of { to }, { within } or both', audience);
  }
  if ('within' in audience && !at) throw new TypeError('an effect needs a place to have a range');
  const range = 'within' in audience ? Math.max(number(within, 'within') || 0, 0) : -1;
  if ('to' in audience) {
    push([to].flat().map(addressee));
    checked(call(op.Address));
  }
  return range;
}

function messageMethods(shapes: Shapes): object {
  const kindOf = numbering('kind', shapes.kinds, SEAT_KIND + 1);
  const event = streaming('event', shapes.events);
  const effect = streaming('effect', shapes.effects);
  const command = streaming('command', shapes.commands);
  const targetOf = (target: unknown): number =>
    target === 'room' ? ROOM_ID : idOf(target, 'the target');

  // Whatever can throw comes before the payload is streamed, so no stream is left half used.
  return {
    send(target: unknown, name: string, payload?: unknown): void {
      checked(call(op.Send, targetOf(target), event(name, payload)));
    },
    after(seconds: number, target: unknown, name: string, payload?: unknown): number {
      const delay = number(seconds, 'world.after');
      return checked(call(op.After, targetOf(target), event(name, payload), delay));
    },
    cancel: (timer: number): boolean =>
      checked(call(op.Cancel, number(timer, 'world.cancel'))) === 1,
    sendArea(kindName: string, at: Point, radius: number, name: string, payload?: unknown): void {
      const kind = kindOf(kindName);
      const z = depthOf(at, 'world.sendArea', shapes.dimensions);
      const reach = number(radius, "world.sendArea's radius");
      checked(call(op.SendArea, event(name, payload), kind, at.x, at.y, z, reach));
    },
    emit(name: string, at: Point | null | undefined, payload?: unknown, audience?: object): void {
      const z = depthOf(at ?? ORIGIN, 'world.emit', shapes.dimensions);
      const { x, y } = at ?? ORIGIN;
      const range = audience === undefined ? -1 : address(audience, at);
      checked(call(op.Emit, effect(name, payload), at ? 1 : 0, x, y, z, range));
    },
    command(name: string, args?: unknown): void {
      checked(call(op.Command, command(name, args)));
    },
    refuse(reason: string): never {
      push(encode({ ...KEY, name: 'world.refuse' }, reason));
      checked(call(op.Refuse));
      return halt();
    },
  };
}

interface Seated extends Handle {
  readonly index: number;
  readonly team: string | null;
}

interface Ranking {
  readonly seats?: readonly (Seated | readonly Seated[])[];
  readonly teams?: readonly (string | readonly string[])[];
}

function roundMethods({ teams }: Shapes): object {
  const teamOf = numbering(
    'team',
    teams.map((name) => ({ name })),
  );

  /** By seat index. A seat that is named twice keeps its better rank. */
  function ranks(ranking: Ranking): Map<number, number> {
    const tiers = ranking?.seats ?? ranking?.teams;
    if (!Array.isArray(tiers))
      throw mismatch('world.finish', '{ seats: [...] } or { teams: [...] }', ranking);
    const seats = found(call(op.Seats), SEAT_KIND) as Seated[];
    const membersOf = (entry: unknown): Seated[] => {
      if (ranking.seats) return [entry as Seated];
      const team = teams[teamOf(entry)];
      return seats.filter((seat) => seat.team === team);
    };
    const ranked = new Map<number, number>();
    tiers.forEach((tier: unknown, rank) => {
      for (const seat of [tier].flat().flatMap(membersOf)) {
        if (typeof seat?.index !== 'number')
          throw mismatch('seats', "seats, such as a body's `.seat`", seat);
        if (!ranked.has(seat.index)) ranked.set(seat.index, rank);
      }
    });
    return ranked;
  }

  return {
    startRound: (): void => void checked(call(op.StartRound)),
    openLobby: (): void => void checked(call(op.OpenLobby)),
    finish(ranking?: Ranking): void {
      if (ranking !== undefined) {
        const ranked = ranks(ranking);
        push([ranked.size, ...[...ranked].flat()]);
      }
      checked(call(op.Finish, ranking === undefined ? 0 : 1));
    },
  };
}

function makeRound({ kinds, teams }: Shapes): object {
  const [phase, count, endsAt, results] = kinds[ROOM_KIND].own!.fields;
  return Object.freeze({
    get phase(): unknown {
      return load(phase, placeOf(ROOM_ID));
    },
    get number(): unknown {
      return load(count, placeOf(ROOM_ID));
    },
    get endsAt(): unknown {
      return load(endsAt, placeOf(ROOM_ID)) || null;
    },
    get results(): unknown {
      const rows = copy(results, placeOf(ROOM_ID)) as object[];
      return freezeDeep(teams.length > 0 ? rows : rows.map((row) => ({ ...row, team: null })));
    },
  });
}
