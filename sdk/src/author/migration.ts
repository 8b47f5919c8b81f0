// What `migrate` is given. The earlier declarations are gone, so its names are plain strings.

import type { Occupant } from './entities';
import type { EntityId, EntityOrId } from './fields';
import type { Vec } from './vec';

/** An entity as it was stored. Its kind may no longer be declared. */
export interface OldEntity<P = Vec> {
  readonly id: EntityId;
  readonly pos: P;
  /** The seat whose body it was. Find it in `world.seats` by its `index`. */
  readonly seat: Occupant | undefined;
}

/**
 * A room as it was stored. A deploy that would lose a persistent room's values is refused, unless
 * `migrate` answers for them by reading or dropping their name.
 */
export interface OldRoom<P = Vec> {
  /** Whether there was a `'kind'`, a `'kind.field'`, a `'shared.field'` or a `'seat.field'`. */
  has(name: string): boolean;

  /**
   * What a field held. Throws if there was no such field, or no such owner. Say what type it had:
   * nothing can check that.
   *
   * @example
   * world.shared.pot = old.get<number>('shared', 'bank');
   */
  get<T = unknown>(owner: EntityOrId | Occupant | 'shared', field: string): T;

  /** Every entity that there was of a kind, by id. */
  all(kind: string): OldEntity<P>[];

  /** Lets the values go that a name held: one that `has` takes, or `'events.name'`. */
  drop(name: string): void;
}
