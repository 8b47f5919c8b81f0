// The tick rate and the precision that every workload shares with Tickroom.

export const TICK_MS = 50;
export const TICK_SECONDS = TICK_MS / 1000;

/** A distance that is not negative, in 256ths of a metre. */
export function packMetres(metres) {
  return (metres * 256 + 0.5) | 0;
}

/** An angle in 256ths of a turn. */
export function packAngle(radians) {
  return Math.round(radians * (128 / Math.PI)) & 0xff;
}
