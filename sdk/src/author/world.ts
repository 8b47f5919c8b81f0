// The `world` that each kind of handler is given.

import type { QuestionName, QuestionPart } from './ai';
import type { Filter, Hit, Slide } from './casts';
import type {
  AnyGame,
  CommandName,
  Declared,
  EffectName,
  EventName,
  KindFields,
  KindName,
  Named,
  PlayerKindName,
  Point,
  RegionName,
  SolidKindName,
  Tune,
} from './declarations';
import type {
  Entity,
  Movable,
  Occupant,
  PastPose,
  ReadonlyEntity,
  ReadonlySeat,
  Seat,
  StepEntity,
} from './entities';
import type { EntityId, EntityOrId, GivenValues, ReadonlyValues, Values } from './fields';
import type { Ranking, Round } from './rounds';
import type { VoteTopic } from './talk';
import type { Flow, Route, WayOptions } from './ways';

export interface NearestOptions {
  /** Look no further than this many metres. */
  readonly within?: number;
  /** Pass over this entity, which is usually `self`. */
  readonly except?: { readonly id: EntityId };
}

/** A seat, or an entity standing for the seat that owns it. */
type Addressee = Occupant | { readonly id: EntityId } | undefined;

/** Who is sent an effect. With both, a player must be named and be near. */
export interface Audience {
  /** Players whose bodies are within this many metres, and watchers. */
  readonly within?: number;
  /** Only these seats, and never a watcher. */
  readonly to?: Addressee | readonly Addressee[];
}

/** Who receives an event. */
export type Target = EntityOrId | 'room';

/** What a cast can meet: an entity of the kinds `K`, or of a solid one. */
type Met<G extends AnyGame, Found, K> = Found[(K | SolidKindName<G>) & keyof Found];

/** Looking entities up. `Found` gives, for each kind, the type of what is found. */
interface Queries<G extends AnyGame, Found> {
  /** Every entity of a kind, by id. The array is a copy, so despawning in a loop over it is safe. */
  all<K extends keyof Found>(kind: K): Found[K][];

  /** Those whose centres are within `radius` of `at`: nearest first, then by id. */
  near<K extends keyof Found>(kind: K, at: Point<G>, radius: number): Found[K][];

  /** The one whose centre is nearest to `at`. */
  nearest<K extends keyof Found>(
    kind: K,
    at: Point<G>,
    options?: NearestOptions,
  ): Found[K] | undefined;

  /** Those whose centres are in the box from `min` to `max`, by id. */
  inBox<K extends keyof Found>(kind: K, min: Point<G>, max: Point<G>): Found[K][];

  /** The entity with this id, if it is still there and, where `kind` is given, of that kind. */
  get<K extends keyof Found = keyof Found>(id: EntityId | null, kind?: K): Found[K] | undefined;

  /** What `entity`'s body would hit first if it moved by `delta`. Moves nothing. */
  sweep<K extends keyof Found = never>(
    entity: { readonly id: EntityId },
    delta: Point<G>,
    filter?: Filter<K, Met<G, Found, NoInfer<K>>>,
  ): Hit<Met<G, Found, NoInfer<K>>, Point<G>, RegionName<G>> | undefined;

  /** What a line of `distance` metres hits first. */
  ray<K extends keyof Found = never>(
    from: Point<G>,
    direction: Point<G>,
    distance: number,
    filter?: Filter<K, Met<G, Found, NoInfer<K>>>,
  ): Hit<Met<G, Found, NoInfer<K>>, Point<G>, RegionName<G>> | undefined;

  /**
   * Moves an entity by `delta`, along the map's walls and solid entities. Undefined if it touched
   * nothing.
   */
  slide(entity: Movable, delta: Point<G>): Slide<Met<G, Found, never>, Point<G>> | undefined;

  /** Where a body was at a tick within `historySeconds`, but never before it was last placed. */
  poseAt(entity: { readonly id: EntityId }, tick: number): PastPose<Point<G>>;
}

/** What is the same in a step and in a rule. */
interface Basics<G extends AnyGame> {
  /** The number of this tick: the only clock that handlers have. */
  readonly tick: number;
  /** The length of a tick, in seconds. */
  readonly dt: number;
  /** The declared `tune` numbers. */
  readonly tune: Tune<G>;
  readonly round: Round<G>;
  /** The work units that this handler may still use, so that a search can stop in time. */
  readonly unitsLeft: number;

  /** Teleports an entity and zeroes its `vel`. Views show a jump, not a glide. */
  place(entity: Movable, at: Point<G>): void;

  /** Sends an event, which is handled later in this tick. */
  send<E extends EventName<G>>(
    target: Target,
    event: E,
    payload?: GivenValues<Named<G, 'events', E>>,
  ): void;

  /** Sends an event to each entity that `near(kind, at, radius)` finds. */
  sendArea<E extends EventName<G>>(
    kind: KindName<G>,
    at: Point<G>,
    radius: number,
    event: E,
    payload?: GivenValues<Named<G, 'events', E>>,
  ): void;

  /** Has views play an effect when they draw this tick. `at` is null if it happens nowhere. */
  emit<E extends EffectName<G>>(
    effect: E,
    at: Point<G> | null,
    payload?: GivenValues<Named<G, 'effects', E>>,
    audience?: Audience,
  ): void;

  /** A seeded number from 0 up to, but not including, 1. */
  random(): number;

  /** One of `items`, at random. Throws if there are none. */
  pick<T>(items: readonly T[]): T;

  /** The points that the map lists under `name`. Throws if it has no such name. */
  spots(name: string): readonly Point<G>[];

  /** Whether a point is in the map's zone of that name. Throws if it has no such zone. */
  inZone(name: string, point: Point<G>): boolean;

  /** The number of ticks in `seconds`. */
  ticks(seconds: number): number;
}

/** The kinds that `spawn` makes. A player's body comes from `join` or `embody`. */
type SpawnedKindName<G extends AnyGame> = Exclude<KindName<G>, PlayerKindName<G>>;

/**
 * The room as a step sees it. A step also runs in its player's browser, so it writes only `self`
 * and what it has just spawned. A `World` will do wherever this is asked for.
 */
export interface StepWorld<G extends AnyGame>
  extends Basics<G>, Queries<G, { [K in KindName<G>]: ReadonlyEntity<G, K> }> {
  /** The room's own fields. */
  readonly shared: ReadonlyValues<Declared<G, 'shared'>>;
  /** The seats that are taken, by index. */
  readonly seats: readonly ReadonlySeat<G>[];

  /** Makes an entity. The player's browser shows it at once, until the host's own arrives. */
  spawn<K extends SpawnedKindName<G>>(
    kind: K,
    at?: Point<G>,
    fields?: GivenValues<KindFields<G, K>>,
  ): StepEntity<G, K>;
}

/** The room as the step of a kind that is not a player sees it. */
export interface ThingStepWorld<G extends AnyGame> extends StepWorld<G> {
  /** Removes `self`, as when a rocket hits. */
  despawn(self: Movable): void;
}

/** The room as a rule sees it. A rule may write anything. */
export interface World<G extends AnyGame>
  extends Basics<G>, Queries<G, { [K in KindName<G>]: Entity<G, K> }> {
  /** The room's own fields. */
  readonly shared: Values<Declared<G, 'shared'>>;
  /** The seats that are taken, by index. */
  readonly seats: readonly Seat<G>[];

  /** Makes an entity. Fields that are left out take their `init`. */
  spawn<K extends SpawnedKindName<G>>(
    kind: K,
    at?: Point<G>,
    fields?: GivenValues<KindFields<G, K>>,
    options?: { readonly owner?: Addressee },
  ): Entity<G, K>;

  /** Removes an entity. Its fields can still be read until this handler returns. */
  despawn(entity: Movable): void;

  /** Gives a seat a new body, and despawns the one it had. */
  embody<K extends PlayerKindName<G>>(
    seat: Seat<G>,
    kind: K,
    at?: Point<G>,
    fields?: GivenValues<KindFields<G, K>>,
  ): Entity<G, K>;

  /** A way for `entity`'s body round the walls and solid entities, as they are now. */
  route(
    entity: { readonly id: EntityId },
    to: Point<G> | { readonly id: EntityId },
    options?: WayOptions<SolidKindName<G>>,
  ): Route<Point<G>>;

  /**
   * Which way `entity` should go to reach a point or another entity. All of its kind that ask for
   * the same goal in a tick share one search.
   */
  flow(
    entity: { readonly id: EntityId },
    goal: Point<G> | { readonly id: EntityId },
    options?: WayOptions<SolidKindName<G>>,
  ): Flow<Point<G>>;
  /** The same for whichever of a kind is the shortest walk away. Undefined if there are none. */
  flow(
    entity: { readonly id: EntityId },
    goal: KindName<G> | Point<G> | { readonly id: EntityId },
    options?: WayOptions<SolidKindName<G>>,
  ): Flow<Point<G>> | undefined;

  /** Sends an event after a delay. Returns the timer's number, which fits an `f.u32()`. */
  after<E extends EventName<G>>(
    seconds: number,
    target: Target,
    event: E,
    payload?: GivenValues<Named<G, 'events', E>>,
  ): number;

  /** Stops a timer. False if it had already fired or been cancelled. */
  cancel(timer: number): boolean;

  /** Puts a question to the model, and returns its id. Its `settled` rule runs in a later tick. */
  ask<Q extends QuestionName<G>>(
    question: Q,
    state?: GivenValues<QuestionPart<G, Q, 'state'>>,
  ): number;
  /** Opens a vote later in this tick. False if another is open. */
  callVote(topic: VoteTopic<G>): boolean;
  /** Ends the round at the end of this tick, ranked by `ranking` or else by the `score` field. */
  finish(ranking?: Ranking<G>): void;

  /** Starts a new round at the end of this tick, whatever the phase. */
  startRound(): void;

  /** Goes back to the lobby at the end of this tick. */
  openLobby(): void;
}

/** The room as a command's handler sees it. */
export interface CommandWorld<G extends AnyGame> extends World<G> {
  /**
   * Stops the handler, undoes what it did, and rejects the sender's promise with `reason`.
   * Write `return world.refuse(...)`, and TypeScript narrows types in the lines that follow.
   */
  refuse(reason: string): never;
}

/** The room as a bot's `think` sees it. */
export interface ThinkWorld<G extends AnyGame> extends World<G> {
  /** Sends a command from this bot's seat. It runs when `think` has returned. */
  command<C extends CommandName<G>>(name: C, args?: GivenValues<Named<G, 'commands', C>>): void;
  /** Ends this seat's goal as done, so that its AI thinks again. */
  goalDone(): void;
  /** The same for a goal that cannot be reached. */
  goalFailed(): void;
}
