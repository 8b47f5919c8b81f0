// A `world` for code that is no handler: an author's test, between two ticks.

import type { Extension } from './boot';
import { forgetPlaces } from './live/place';
import { begin } from './meter';
import type { Shapes } from './shapes';
import { makeWorld } from './world';

export interface Inspection {
  readonly world: object;
  /** To be called whenever ticks have run. */
  moveTo(tick: number): void;
}

const UNITS = 1e9;

export function inspect(shapes: Shapes, extension: Extension): Inspection {
  return {
    world: makeWorld(shapes, extension.methods(shapes)),
    moveTo(tick) {
      begin(UNITS, tick);
      forgetPlaces();
    },
  };
}
