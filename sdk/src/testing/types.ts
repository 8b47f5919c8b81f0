// What a test sees of a room, typed by the game's declarations.

import type {
  AnyGame,
  CommandName,
  Declared,
  EffectName,
  Named,
  PlayerKindName,
  Point,
} from '../author/declarations';
import type { Entity, Seat } from '../author/entities';
import type { GivenValues, ReadonlyValues } from '../author/fields';
import type { World } from '../author/world';
import type { ViewInput } from '../client/types';

export interface TestOptions {
  /** The game's folder, as a path or a `file:` URL. The default is the working directory. */
  readonly folder?: string | URL;
  /** Decides the rules' random numbers. The default is 1. */
  readonly seed?: number;
  /** With `false`, no bot fills a seat. */
  readonly bots?: boolean;
}

export type TestEffect<G extends AnyGame, E extends EffectName<G>> = ReadonlyValues<
  Named<G, 'effects', E>
> & { readonly at: Point<G> | null; readonly tick: number };

/** Whatever runs a tick throws if a handler does, with the line in the game's own files. */
export interface TestRoom<G extends AnyGame = AnyGame> {
  /** The `world` that rules get. Read it to assert, and write it to set a scene. */
  readonly world: World<G>;
  /** Seats a player, which takes a tick. */
  join(name?: string, options?: GivenValues<Declared<G, 'options'>>): TestPlayer<G>;
  /** Runs ticks; one unless it is told how many. */
  step(ticks?: number): void;
  /** Runs as many ticks as that time has. */
  stepSeconds(seconds: number): void;
  /** Runs ticks until the condition holds. Throws if that takes over `seconds` (600) of game time. */
  stepUntil(condition: () => unknown, seconds?: number): void;
  /** All that have been emitted under this name, for anyone, oldest first. */
  effects<E extends EffectName<G>>(name: E): TestEffect<G, E>[];
  /** Saves the room and restores it into a fresh VM, as a server's restart does. */
  restart(): void;
}

export interface TestPlayer<G extends AnyGame = AnyGame> {
  readonly seat: Seat<G>;
  /** Throws while the seat has none; `seat.body` is then undefined. */
  readonly body: Entity<G, PlayerKindName<G>>;
  /** Sets some controls from the next tick on. A press or a pulse is for that tick alone. */
  input(values: ViewInput<G>): void;
  /** Runs a tick with this command in it. Throws the reason if it is refused. */
  command<C extends CommandName<G>>(name: C, args?: GivenValues<Named<G, 'commands', C>>): void;
  /** Drops the player's link or brings it back, which takes a tick. The seat is kept. */
  setAway(away: boolean): void;
  /** Gives up the seat, which takes a tick. */
  leave(): void;
}
