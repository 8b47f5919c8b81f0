// The `world` that handlers are given. Each method checks its arguments' types and makes one engine
// call; the engine decides what a step, a command or a rule is allowed to do.

import { find, handleOf } from './entities';
import type { Handle } from './entities';
import { call, checked, link, op, push, random, stream } from './link';
import { load } from './live/fields';
import { copy, placeOf } from './live/place';
import { COST, charge, halt, left, tick } from './meter';
import { KEY, ROOM_ID, ROOM_KIND, SEAT_KIND, numbering } from './shapes';
import type { Point, Shapes, StructShape } from './shapes';
import { encode, freezeDeep, idOf, mismatch, number, point } from './values';

const ORIGIN: Point = { x: 0, y: 0 };

export function makeWorld(shapes: Shapes): object {
  const { tickRate } = shapes;
  const spots = new Map(Object.entries(freezeDeep(shapes.map.spots)));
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
      const points = spots.get(name);
      if (points) return points;
      const known = [...spots.keys()].join(', ') || 'none';
      throw new RangeError(`the map has no spots named '${name}'; it has: ${known}`);
    },
    ticks: (seconds: number): number => Math.round(number(seconds, 'world.ticks') * tickRate),
    ...spaceMethods(shapes),
    ...messageMethods(shapes),
    ...roundMethods(shapes),
  });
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

/** The entities whose ids a call has streamed. */
function found(answer: number, kind: number): Handle[] {
  const handles: Handle[] = [];
  const count = checked(answer);
  charge(count * COST.found);
  const next = stream();
  for (let at = 0; at < count; at++) handles[at] = handleOf(next(), kind);
  return handles;
}

interface When {
  readonly atTick?: number;
}

/** Makes the next cast look at a past tick, if one is given. */
function lookAt(options: When | undefined): void {
  if (options?.atTick !== undefined) push([number(options.atTick, 'atTick')]);
}

function spaceMethods(shapes: Shapes): object {
  const kindOf = numbering('kind', shapes.kinds, SEAT_KIND + 1);
  const { Near, Slide } = op;

  function hit(answer: number, kind: number): object | undefined {
    if (checked(answer) === 0) return undefined;
    const [x, y, , normalX, normalY, , distance, id] = link.io;
    const entity = id === 0 ? undefined : handleOf(id, kind);
    return { at: { x, y }, normal: { x: normalX, y: normalY }, distance, entity };
  }

  function made(answer: number, kind: number, fields: object | undefined): Handle {
    const entity = handleOf(checked(answer), kind);
    if (fields === undefined) return entity;
    for (const [key, value] of Object.entries(fields)) {
      if (value !== undefined) (entity as unknown as Record<string, unknown>)[key] = value;
    }
    return entity;
  }

  return {
    all(name: string): Handle[] {
      const kind = kindOf(name);
      return found(call(op.All, kind), kind);
    },
    near(name: string, at: Point, radius: number): Handle[] {
      const kind = kindOf(name);
      // An interpreter pays for every call, so the checks are called only to fail.
      if (typeof at?.x !== 'number' || typeof at.y !== 'number') point(at, 'world.near');
      if (typeof radius !== 'number') number(radius, "world.near's radius");
      const answer = call(Near, kind, at.x, at.y, 0, radius);
      return answer === 0 ? [] : found(answer, kind);
    },
    nearest(
      name: string,
      at: Point,
      options?: { within?: number; except?: Handle },
    ): Handle | undefined {
      const kind = kindOf(name);
      const { x, y } = point(at, 'world.nearest');
      const within = number(options?.within ?? Infinity, 'within');
      const id = checked(
        call(op.Nearest, kind, x, y, 0, within, idOf(options?.except ?? 0, 'except')),
      );
      return id === 0 ? undefined : handleOf(id, kind);
    },
    inBox(name: string, min: Point, max: Point): Handle[] {
      const kind = kindOf(name);
      const [low, high] = [point(min, 'world.inBox'), point(max, 'world.inBox')];
      return found(call(op.InBox, kind, low.x, low.y, 0, high.x, high.y, 0), kind);
    },
    get(id: number | null | undefined, name?: string): Handle | undefined {
      const entity = find(idOf(id ?? 0, 'world.get'));
      const wanted = name === undefined ? undefined : shapes.kinds[kindOf(name)].name;
      return wanted === undefined || (entity as { kind?: string } | undefined)?.kind === wanted
        ? entity
        : undefined;
    },
    ray(
      from: Point,
      direction: Point,
      distance: number,
      name?: string,
      except?: Handle,
      options?: When,
    ): object | undefined {
      const kind = name === undefined ? -1 : kindOf(name);
      const [{ x, y }, way] = [point(from, 'world.ray'), point(direction, 'world.ray')];
      const length = number(distance, "world.ray's distance");
      const passed = idOf(except ?? 0, 'except');
      lookAt(options);
      return hit(call(op.Ray, x, y, 0, way.x, way.y, 0, length, kind, passed), kind);
    },
    sweep(entity: Handle, delta: Point, name?: string, options?: When): object | undefined {
      const kind = name === undefined ? -1 : kindOf(name);
      const { x, y } = point(delta, 'world.sweep');
      const id = idOf(entity, 'world.sweep');
      lookAt(options);
      return hit(call(op.Sweep, id, x, y, 0, kind), kind);
    },
    poseAt(entity: Handle, tick: number): object {
      checked(call(op.PoseAt, idOf(entity, 'world.poseAt'), number(tick, "world.poseAt's tick")));
      const [x, y, , heading] = link.io;
      return { pos: { x, y }, heading };
    },
    slide(entity: Handle, delta: Point): boolean {
      const { x, y } = point(delta, 'world.slide');
      const answer = call(Slide, idOf(entity, 'world.slide'), x, y);
      return answer !== 0 && checked(answer) === 1;
    },
    place(entity: Handle, at: Point): void {
      const { x, y } = point(at, 'world.place');
      checked(call(op.Place, idOf(entity, 'world.place'), x, y));
    },
    spawn(name: string, at: Point = ORIGIN, fields?: object, options?: { owner?: Handle }): Handle {
      const kind = kindOf(name);
      const { x, y } = point(at, 'world.spawn');
      return made(call(op.Spawn, kind, x, y, 0, idOf(options?.owner ?? 0, 'owner')), kind, fields);
    },
    embody(seat: Handle, name: string, at: Point = ORIGIN, fields?: object): Handle {
      const kind = kindOf(name);
      const { x, y } = point(at, 'at');
      return made(call(op.Embody, idOf(seat, 'world.embody'), kind, x, y), kind, fields);
    },
    despawn(entity: Handle): void {
      checked(call(op.Despawn, idOf(entity, 'world.despawn')));
    },
  };
}

/** Makes a function that streams a message's payload and returns the message's number. */
function streaming(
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
    push([to].flat().map((one) => idOf(one ?? 0, 'to')));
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
      const { x, y } = point(at, 'world.sendArea');
      const reach = number(radius, "world.sendArea's radius");
      checked(call(op.SendArea, event(name, payload), kind, x, y, 0, reach));
    },
    emit(name: string, at: Point | null | undefined, payload?: unknown, audience?: object): void {
      const { x, y } = point(at ?? ORIGIN, 'world.emit');
      const range = audience === undefined ? -1 : address(audience, at);
      checked(call(op.Emit, effect(name, payload), at ? 1 : 0, x, y, 0, range));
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
