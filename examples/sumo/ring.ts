// What is in the ring, and what the pages tell each other of it. Lengths are metres from its middle.

import type { Vec } from 'tickroom';

/** The ball and the crate bounce off the edge of the floor. A wrestler is out beyond the rope. */
export const RADIUS = { floor: 6, rope: 5, wrestler: 0.65, ball: 0.32 };
export const CRATE_HALF = 0.7;

export interface Body {
  pos: Vec;
  vel: Vec;
}

export interface Wrestler extends Body {
  angle: number;
  /** The seconds since their last dash began, up to when they may dash again. */
  sinceDash: number;
  /** From 0 while they stand to 1 when they lie flat. */
  fallen: number;
}

export interface Crate extends Body {
  angle: number;
  spin: number;
}

/** `at` is measured on the crate, so it is the same spot however late a page sees the crate. */
export interface Push {
  at: Vec;
  force: Vec;
}

export interface Sumo {
  /** `round` is the bout that they have lined up for. */
  state: Wrestler & { round: number };
  objects: { ball: Body; crate: Crate };
  input: Push | null;
  messages: { shove: Vec };
  /** The bout for which the ball and the crate have been set out. */
  checkpoint: { round: number };
}

/** What the player is asking for. */
export interface Intent {
  steer: Vec;
  dash: boolean;
}

/** What there is to draw. */
export interface Scene {
  rope: number;
  wrestlers: { body: Wrestler; seat: number; isMe: boolean; away: boolean }[];
  ball?: Body & { seat?: number };
  crate?: Crate;
}

/** A bout, or practice. */
export interface Play {
  step(intent: Intent, dt: number): void;
  scene(): Scene;
}

export const STILL: Vec = { x: 0, y: 0 };
