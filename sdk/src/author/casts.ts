// What `ray`, `sweep` and `slide` take and return. `P` is the game's type of point.

import type { EntityId } from './fields';
import type { Vec } from './vec';

/** The first thing in the way of a `ray` or a `sweep`. */
export interface Hit<E = never, P = Vec, Region = string> {
  /** Where the ray ends, or where the swept body's centre stops. */
  readonly at: P;
  /** Points out of the surface that was hit, with length 1. */
  readonly normal: P;
  /** Metres from the start to `at`. */
  readonly distance: number;
  /** The body that was hit; undefined for the map. */
  readonly entity?: E;
  /** Which of that body's `regions`, if it has any. */
  readonly region?: Region;
}

type Passed = { readonly id: EntityId } | EntityId | null | undefined;

/** What a `ray` or a `sweep` may hit. Without one, that is the map and solid entities. */
export interface Filter<K, E> {
  /** Kinds to hit as well. */
  readonly kinds?: K | readonly K[];
  /** Entities to pass through, such as the shooter. A sweep always passes through its own. */
  readonly except?: Passed | readonly Passed[];
  /** Entities for which this is false are passed through, such as team-mates. */
  readonly where?: (entity: E) => boolean;
  /** False to pass through the map. */
  readonly map?: boolean;
  /** False to pass through the solid kinds that `kinds` leaves out. */
  readonly solids?: boolean;
  /**
   * When to look: a tick within `historySeconds`, which may have a fraction. In a step, the default
   * is the moment that its player saw.
   */
  readonly atTick?: number;
}

/** A surface that a `slide` touched. */
export interface Contact<E = never, P = Vec> {
  /** Where the body's centre was as it touched. */
  readonly at: P;
  /** Points out of the surface, with length 1. */
  readonly normal: P;
  /** How fast `vel` was taking the body into the surface. */
  readonly speed: number;
  /** The solid entity; undefined for the map. */
  readonly entity?: E;
}

/** What a `slide` touched. */
export interface Slide<E = never, P = Vec> {
  /** In the order met. There is at least one. */
  readonly contacts: readonly Contact<E, P>[];
  /** The one that a character stands on as the slide ends. */
  readonly ground?: Contact<E, P>;
}
