// The handlers that steps.ts and rules.ts may define.

import type { Ask, Decision, QuestionRules } from './ai';
import type {
  AnyGame,
  CommandName,
  EventName,
  KindFields,
  KindInput,
  KindName,
  Named,
  PlayerKindName,
  Point,
} from './declarations';
import type { Entity, Seat, StepEntity } from './entities';
import type { Closed, GivenValues, ReadonlyValues, Values } from './fields';
import type { OldRoom } from './migration';
import type { ChatAudience, ChatRequest, VoteResult, VoteTopic } from './talk';
import type { CommandWorld, StepWorld, ThingStepWorld, ThinkWorld, World } from './world';

/** What a step reads from its player's controls. */
export type Input<G extends AnyGame, K extends PlayerKindName<G>> = ReadonlyValues<KindInput<G, K>>;

/** What an event's handler receives. */
export type EventPayload<G extends AnyGame, E extends EventName<G>> = Readonly<
  Values<Named<G, 'events', E>>
>;

/** What a command's handler receives, already checked against the declared shape. */
export type CommandArgs<G extends AnyGame, C extends CommandName<G>> = Readonly<
  Values<Named<G, 'commands', C>>
>;

/**
 * For a player kind, what one tick of input does to its body. For any other, how it moves by
 * itself; the browser of the player who owns it runs that ahead too.
 */
export type Steps<G extends AnyGame> = Closed<{
  readonly [K in KindName<G>]?: K extends PlayerKindName<G>
    ? (self: StepEntity<G, K>, input: Input<G, K>, world: StepWorld<G>) => void
    : (self: StepEntity<G, K>, world: ThingStepWorld<G>) => void;
}>;

/**
 * TypeScript does not look for stray names in what a callback returns, so a misspelt input in
 * `think` would pass. `game.rules` therefore infers every name that is returned, as `Used`, and
 * this gives those that are not `Known` a type that nothing fits, and that says why.
 */
type OnlyNames<Used extends string, Known, What extends string> = {
  readonly [Name in Used]?: Name extends Known ? unknown : `'${Name}' is not ${What}`;
};

/** The body that `join` asks for. */
type FirstBody<G extends AnyGame, Used extends string> = {
  [K in PlayerKindName<G>]: {
    readonly kind: K;
    readonly at?: Point<G>;
    readonly fields?: GivenValues<KindFields<G, K>> &
      OnlyNames<Used, keyof KindFields<G, K>, `a field of ${K}`>;
  };
}[PlayerKindName<G>];

interface KindRules<G extends AnyGame, K extends KindName<G>> {
  /** Runs every tick for each entity of this kind, after the steps. */
  readonly tick?: (self: Entity<G, K>, world: World<G>) => void;
  /** Events sent to an entity of this kind. */
  readonly on?: Closed<{
    readonly [E in EventName<G>]?: (
      self: Entity<G, K>,
      payload: EventPayload<G, E>,
      world: World<G>,
    ) => void;
  }>;
}

interface PlayerKindRules<
  G extends AnyGame,
  K extends KindName<G>,
  Used extends string,
> extends KindRules<G, K> {
  /**
   * Gives a bot's input for this tick, and with `whileAway: 'think'` an away player's. What it
   * leaves out is neutral.
   */
  readonly think?: (
    self: Entity<G, K>,
    world: ThinkWorld<G>,
  ) =>
    | (GivenValues<KindInput<G, K>> & OnlyNames<Used, keyof KindInput<G, K>, `an input of ${K}`>)
    | void;
  /** All that an AI in this body sees: up to 2 KB as JSON, every 2 s. It may change nothing. */
  readonly view?: (self: Entity<G, K>, world: World<G>) => object;
  /** Decides for a seat that no AI holds, and on an ask that its AI has not answered in time. */
  readonly floor?: (
    self: Entity<G, K>,
    ask: Ask<G> | undefined,
    world: World<G>,
  ) => Decision<G> | void;
  /** Commands from the player whose body this is. They take precedence over the room's. */
  readonly commands?: Closed<{
    readonly [C in CommandName<G>]?: (
      self: Entity<G, K>,
      args: CommandArgs<G, C>,
      world: CommandWorld<G>,
    ) => void;
  }>;
}

/**
 * What is true in a game. Each handler is all or nothing: if it throws, what it did is undone.
 * The type parameters after `G` are inferred by `game.rules`; leave them out.
 */
export interface Rules<
  G extends AnyGame,
  UsedInputs extends string = never,
  UsedInJoin extends string = never,
  UsedFields extends string = never,
> {
  /** Runs once, in the room's first tick, before anyone joins. */
  readonly start?: (world: World<G>) => void;
  /**
   * Runs once when a room goes on under changed declarations or a changed map. `world` already has
   * every value whose name is unchanged, and `init` in new fields; `old` is the room as it was.
   * A room that slept may come from any earlier build, so ask `old.has` first.
   *
   * @example
   * migrate(world, old) {
   *   if (!old.has('runner.hp')) return;
   *   for (const runner of world.all('runner')) runner.health = old.get<number>(runner, 'hp');
   * }
   */
  readonly migrate?: (world: World<G>, old: OldRoom<Point<G>>) => void;
  /** A person or a bot has taken a seat. Return the body to give them, or nothing. */
  readonly join?: (
    seat: Seat<G>,
    world: World<G>,
  ) =>
    | (FirstBody<G, UsedFields> &
        OnlyNames<UsedInJoin, 'kind' | 'at' | 'fields', 'kind, at or fields'>)
    | void;
  /** A seat is being given up. Its body is despawned afterwards. */
  readonly leave?: (seat: Seat<G>, world: World<G>) => void;
  /** Runs every tick, after the kinds' `tick`. */
  readonly tick?: (world: World<G>) => void;
  /** A round is beginning. Runs before its countdown. */
  readonly roundStart?: (world: World<G>) => void;
  /** A round has ended, and `world.round.results` holds its results. */
  readonly roundOver?: (world: World<G>) => void;
  /** Events sent to `'room'`, and `vote` when one has ended. */
  readonly on?: Closed<
    { readonly [E in EventName<G>]?: (payload: EventPayload<G, E>, world: World<G>) => void } & ([
      VoteTopic<G>,
    ] extends [never]
      ? unknown
      : { readonly vote?: (result: VoteResult<G>, world: World<G>) => void })
  >;
  /** Sees each chat message, and says who hears it. */
  readonly chat?: (
    seat: Seat<G>,
    message: ChatRequest,
    world: CommandWorld<G>,
  ) => ChatAudience | void;
  /** The rules of each question that `ai` declares. */
  readonly questions?: QuestionRules<G>;
  /** Commands that the sender's body does not handle. */
  readonly commands?: Closed<{
    readonly [C in CommandName<G>]?: (
      seat: Seat<G>,
      args: CommandArgs<G, C>,
      world: CommandWorld<G>,
    ) => void;
  }>;
  /** The rules of each kind. */
  readonly kinds?: Closed<{
    readonly [K in KindName<G>]?: K extends PlayerKindName<G>
      ? PlayerKindRules<G, K, UsedInputs>
      : KindRules<G, K>;
  }>;
}
