// `defineGame`, from whose argument every other type is inferred.

import type { Declarations } from './declarations';
import type { Rules, Steps } from './handlers';

/** A game's declarations, and the two functions that give its handlers their types. */
export interface Game<D extends Declarations = Declarations> {
  readonly declarations: D;

  /** What a player's input does. Make the result the default export of steps.ts. */
  steps(steps: Steps<Game<D>>): Steps<Game<D>>;

  /** What is true. Make the result the default export of rules.ts. */
  rules<Inputs extends string = never, Join extends string = never, Fields extends string = never>(
    rules: Rules<Game<D>, Inputs, Join, Fields>,
  ): Rules<Game<D>>;
}

/** The keys of `T`, or of an object in it, that `Shape` does not have. */
type StrayKeys<T, Shape> = T extends readonly unknown[] | { readonly type: string }
  ? never
  : T extends object
    ? {
        [Key in keyof T]-?: Key extends keyof Shape
          ? StrayKeys<T[Key], NonNullable<Shape[Key]>>
          : Key;
      }[keyof T]
    : never;

/**
 * An inferred type takes in any key, however misspelt. When `D` has a stray one, this has the
 * argument checked against plain `Declarations`, so TypeScript points at it and suggests the fix.
 */
type Spelt<D> = [StrayKeys<D, Declarations>] extends [never] ? D : Declarations;

/**
 * Declares what exists in a game. Export the result from game.ts as `game`.
 *
 * @example
 * export const game = defineGame({
 *   seats: 8,
 *   kinds: {
 *     runner: { player: true, input: { x: f.held(), y: f.held() }, fields: { score: f.u16() } },
 *   },
 * });
 */
export function defineGame<const D extends Declarations>(declarations: Spelt<D>): Game<D> {
  return {
    declarations: declarations as D,
    steps: (steps) => steps,
    rules: (rules) => rules as Rules<Game<D>>,
  };
}
