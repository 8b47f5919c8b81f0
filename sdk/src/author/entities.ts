// Entities and seats as handlers see them: writable in rules, mostly read-only in steps.

import type { Minded } from './ai';
import type {
  AnyGame,
  Declared,
  KindFields,
  KindName,
  PlayerKindName,
  Point,
  Team,
} from './declarations';
import type { EntityId, ReadonlyValues, Values } from './fields';
import type { Vec } from './vec';

declare const selfOrJustSpawned: unique symbol;

/**
 * An entity that this handler may move. TypeScript lets a read-only object pass for a writable
 * one, so `world.slide(other)` in a step needs this mark to be an error. It exists only in types.
 */
export interface Movable {
  readonly [selfOrJustSpawned]: true;
}

/** Where an entity is and how it moves. Views interpolate all three. */
export interface Pose<P = Vec> {
  /** Metres. Assign a whole vector: `self.pos = { x, y }`. */
  pos: P;
  /** Metres a second. The engine never applies it; `slide` removes the part that meets a wall. */
  vel: P;
  /** Radians. In 3D it turns about y, and 0 looks along -z. */
  heading: number;
}

/** Where an entity was. */
export interface PastPose<P = Vec> {
  readonly pos: P;
  readonly heading: number;
}

interface EntityBasics<K, S> {
  readonly id: EntityId;
  readonly kind: K;
  /** False once the entity has been despawned. */
  readonly alive: boolean;
  /** The seat whose body this is. */
  readonly seat: S;
}

interface EntityOfKind<K, S, P> extends EntityBasics<K, S>, Pose<P>, Movable {}

interface ReadonlyEntityOfKind<K, S, P> extends EntityBasics<K, S>, Readonly<Pose<P>> {}

/** Who holds a seat. */
export interface Occupant {
  /** The seat's number, from 0. */
  readonly index: number;
  /** Chosen by the player, so show it as text and never as HTML. */
  readonly name: string;
  /** `'ai'` is an agent or the server's model. No page can claim it or shed it. */
  readonly driver: 'person' | 'bot' | 'ai';
  /** The player's link has dropped, and the seat is being kept for them. */
  readonly away: boolean;
}

interface SeatBasics<G extends AnyGame> extends Occupant {
  /** Assign another team's name to move the seat. */
  team: Team<G>;
  /** What the player passed to `openRoom`, checked against the declared `options`. */
  readonly options: ReadonlyValues<Declared<G, 'options'>>;
  /** Change it with `world.embody` and `world.despawn`. */
  readonly body: Entity<G, PlayerKindName<G>> | undefined;
}

interface ReadonlySeatBasics<G extends AnyGame> extends Occupant {
  readonly team: Team<G>;
  readonly body: ReadonlyEntity<G, PlayerKindName<G>> | undefined;
}

/** `S` for a player kind, and undefined for any other. */
type SeatOf<G extends AnyGame, K, S> = K extends PlayerKindName<G> ? S : undefined;

interface Owned<S> {
  /** The seat whose body this is, whose step spawned it, or that a rule gave it to. */
  readonly owner: S | undefined;
}

/** A kind's own field of that name takes the place of `owner`. */
type Ownership<G extends AnyGame, K extends KindName<G>, S> = 'owner' extends keyof KindFields<G, K>
  ? unknown
  : Owned<S>;

type WritableEntities<G extends AnyGame, S> = {
  [K in KindName<G>]: Values<KindFields<G, K>> &
    EntityOfKind<K, SeatOf<G, K, S>, Point<G>> &
    Ownership<G, K, S>;
};

type ReadonlyEntities<G extends AnyGame> = {
  [K in KindName<G>]: ReadonlyValues<KindFields<G, K>> &
    ReadonlyEntityOfKind<K, SeatOf<G, K, ReadonlySeat<G>>, Point<G>> &
    Ownership<G, K, ReadonlySeat<G>>;
};

/**
 * An entity in a rule. Without `K`, an entity of any kind; test `kind` to narrow it.
 *
 * @example
 * function heal(runner: Entity<typeof game, 'runner'>): void
 */
export type Entity<G extends AnyGame, K extends KindName<G> = KindName<G>> = WritableEntities<
  G,
  Seat<G>
>[K];

/** A step's `self`, or what it has just spawned. An `Entity` will do wherever this is asked for. */
export type StepEntity<G extends AnyGame, K extends KindName<G> = KindName<G>> = WritableEntities<
  G,
  ReadonlySeat<G>
>[K];

/** An entity that a step has looked up. Any entity will do wherever this is asked for. */
export type ReadonlyEntity<
  G extends AnyGame,
  K extends KindName<G> = KindName<G>,
> = ReadonlyEntities<G>[K];

/** A seat in a rule, with the fields declared under `seat`. */
export type Seat<G extends AnyGame> = SeatBasics<G> & Values<Declared<G, 'seat'>> & Minded<G>;

/** A seat in a step. It has no `options`, since browsers do not receive them. */
export type ReadonlySeat<G extends AnyGame> = ReadonlySeatBasics<G> &
  ReadonlyValues<Declared<G, 'seat'>>;
