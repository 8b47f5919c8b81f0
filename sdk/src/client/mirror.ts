// The plain objects that a view reads, kept in step with what the replica says to draw.

import { GENERATION_BITS, ROOM_ID, ROOM_KIND, SEAT_KIND } from '../runtime/shapes';
import type { ItemsShape, KindShape, Point, Shapes } from '../runtime/shapes';
import { collect, keyOf, readItems, readLists, valueOf, vectorAt } from '../runtime/values';
import type { List, Row, Source } from '../runtime/values';

type Plain = Record<string, unknown>;

/** Told of each entity of a declared kind that comes or goes. */
type Announce = (event: 'enter' | 'leave', entity: Plain) => void;

interface Mirrored {
  readonly kind: number;
  readonly row: Row & { words: number[] };
  /** What the view holds. For the room: its `shared` fields. */
  readonly object: Plain;
}

export class Mirror {
  private readonly shapes: Shapes;
  private readonly announce: Announce;
  private readonly entities = new Map<number, Mirrored>();
  private readonly byKind: Map<number, Plain>[];
  /** By kind: the array that `all` gave last, until an entity comes or goes. */
  private readonly arrays: (readonly Plain[] | undefined)[] = [];
  /** The round's fields, as the engine stores them. */
  round: Plain = {};

  constructor(shapes: Shapes, announce: Announce) {
    this.shapes = shapes;
    this.announce = announce;
    this.byKind = shapes.kinds.map(() => new Map());
  }

  /** An entity of a declared kind. */
  get(id: number): Plain | undefined {
    const entity = this.entities.get(id);
    return entity && entity.kind > SEAT_KIND ? entity.object : undefined;
  }

  /** A number that changes when an entity is teleported, and differs from entity to entity. */
  placement(id: number): number {
    return id * 256 + (this.entities.get(id)?.row.words[this.shapes.columns.placed] ?? 0);
  }

  get shared(): Plain {
    return this.entities.get(ROOM_ID)?.object ?? {};
  }

  get headcount(): number {
    const { headcount } = this.shapes.columns;
    if (headcount === null) return this.byKind[SEAT_KIND].size;
    return this.entities.get(ROOM_ID)?.row.words[headcount] ?? 0;
  }

  /** The entities of every declared kind. */
  get everything(): Plain[] {
    return this.byKind.flatMap((_, kind) => (kind > SEAT_KIND ? this.all(kind) : []));
  }

  /** By id, or for seats by index. */
  all(kind: number): readonly Plain[] {
    const order = kind === SEAT_KIND ? 'index' : 'id';
    return (this.arrays[kind] ??= Object.freeze(
      [...this.byKind[kind].values()].sort((a, b) => (a[order] as number) - (b[order] as number)),
    ));
  }

  enter(next: Source): void {
    const [id, kind] = [next(), next()];
    const shape = this.shapes.kinds[kind];
    const row = { words: Array.from({ length: shape.words }, next), lists: [] };
    if (shape.own) readLists(shape.own, row, next);
    readLists(shape.fields, row, next);
    const known = this.entities.get(id)?.object;
    const entity = { kind, row, object: known ?? this.blank(id, kind, shape) };
    this.entities.set(id, entity);
    this.refresh(entity);
    if (known) return;
    this.byKind[kind].set(id, entity.object);
    this.arrays[kind] = undefined;
    if (kind > SEAT_KIND) this.announce('enter', entity.object);
  }

  private blank(id: number, kind: number, { name, score }: KindShape): Plain {
    if (kind === ROOM_KIND) return {};
    if (kind !== SEAT_KIND) return { id, kind: name, provisional: id % 2 ** GENERATION_BITS === 0 };
    const seat: Plain = {};
    const scoreOf = (): unknown => {
      const body = this.entities.get(seat.body as number);
      const field = score ?? (body && this.shapes.kinds[body.kind].score);
      if (field) return (score ? seat : body!.object)[field];
      const copy = this.shapes.columns.score;
      return copy === null ? 0 : (this.entities.get(id)?.row.words[copy] ?? 0);
    };
    // A seat field that is itself named `score` takes this one's place.
    const declared = this.shapes.kinds[kind].fields.fields.some(({ key }) => key === 'score');
    return declared
      ? seat
      : Object.defineProperty(seat, 'score', { get: scoreOf, enumerable: true });
  }

  leave(next: Source): void {
    const id = next();
    const { kind, object } = this.entities.get(id)!;
    this.entities.delete(id);
    this.byKind[kind].delete(id);
    this.arrays[kind] = undefined;
    if (kind > SEAT_KIND) this.announce('leave', object);
  }

  clear(): void {
    for (const id of this.entities.keys()) this.leave(() => id);
  }

  /** The object stays the same, so whatever a view has tied to it stays too. */
  confirm(next: Source): void {
    const [provisional, id] = [next(), next()];
    const entity = this.entities.get(provisional)!;
    this.entities.delete(provisional);
    this.byKind[entity.kind].delete(provisional);
    this.entities.set(id, entity);
    this.byKind[entity.kind].set(id, Object.assign(entity.object, { id, provisional: false }));
  }

  /** Puts each attached thing on its carrier as that is drawn, which may be ahead of the host. */
  carry(): void {
    this.shapes.kinds.forEach(({ attach }, kind) => {
      if (!attach) return;
      for (const thing of this.byKind[kind].values()) {
        const carrier = this.get(thing[attach.to] as number);
        if (!carrier || carrier === thing) continue;
        const [{ x, y, z }, heading] = [carrier.pos as Point, carrier.heading as number];
        const [cos, sin, by] = [Math.cos(heading), Math.sin(heading), attach.offset];
        thing.pos =
          z === undefined
            ? { x: x + by.x * cos - by.y * sin, y: y + by.x * sin + by.y * cos }
            : { x: x + by.x * cos + by.z! * sin, y: y + by.y, z: z - by.x * sin + by.z! * cos };
        thing.heading = heading;
      }
    });
  }

  values(next: Source): void {
    const entity = this.entities.get(next())!;
    const { words } = entity.row;
    for (let at = 0; at < words.length; at++) words[at] = next();
    this.refresh(entity);
  }

  /** Changes a list in place, so an append costs only the append. */
  edit(next: Source): void {
    const entity = this.entities.get(next())!;
    const path: [List, number][] = [];
    let row: Row = entity.row;
    for (let depth = next(); depth > 0; depth--) {
      const [list, index] = [row.lists[next()], next()];
      path.push([list, index]);
      row = list.items[index] as Row;
    }
    if (next() === 0) (row.words as number[])[next()] = next();
    else splice(row.lists[next()], next(), next(), next);

    for (const [list, index] of path.reverse()) {
      const item = list.items[index] as Row;
      const value = valueOf((list.shape as ItemsShape).item, item);
      if (list.value instanceof Map) list.value.set(keyOf(item), value);
      else (list.value as unknown[])[index] = value;
    }
    this.refresh(entity);
  }

  private refresh({ kind, row, object }: Mirrored): void {
    const { kinds, columns, teams, dimensions } = this.shapes;
    const { own, fields } = kinds[kind];
    if (kind === ROOM_KIND) {
      this.round = valueOf(own!, row) as Plain;
    } else if (kind === SEAT_KIND) {
      Object.assign(object, valueOf(own!, row), teams.length > 0 ? {} : { team: null });
    } else {
      const { words } = row;
      // Vectors are made anew, so one that a view has kept does not change under it.
      object.pos = vectorAt(words, columns.pos, dimensions);
      object.vel = vectorAt(words, columns.vel, dimensions);
      object.heading = words[columns.heading];
      object.seat = words[columns.seat] === 0 ? null : words[columns.seat] - 1;
    }
    for (const field of fields.fields) object[field.key] = valueOf(field, row);
  }
}

function splice(list: List, start: number, count: number, next: Source): void {
  const { shape, items, value } = list;
  const inserted = readItems(shape, next);
  const appends = start + count === items.length;
  const removed = replace(items, start, count, inserted);
  if (Array.isArray(value)) {
    replace(value, start, count, collect(shape, inserted) as unknown[]);
  } else if (value instanceof Map) {
    // A Map keeps the order of insertion, so the entries after a new one are put in again.
    const later =
      appends || inserted.length === 0 ? [] : (items.slice(start + inserted.length) as Row[]);
    const moved = later.map((entry) => [keyOf(entry), value.get(keyOf(entry))] as const);
    for (const entry of [...(removed as Row[]), ...later]) value.delete(keyOf(entry));
    for (const [key, item] of [...(collect(shape, inserted) as Map<string, unknown>), ...moved])
      value.set(key, item);
  } else {
    list.value = collect(shape, items);
  }
}

/** `Array.splice`, for more items than a call can have arguments. */
function replace<T>(array: T[], start: number, count: number, items: readonly T[]): T[] {
  if (items.length < 1000) return array.splice(start, count, ...items);
  const tail = array.splice(start + count);
  const removed = array.splice(start);
  for (const item of [...items, ...tail]) array.push(item);
  return removed;
}
