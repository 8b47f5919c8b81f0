// The tick rate and the precision that every workload shares with Tickroom.

const TICK_RATE = Number(process.env.BENCH_TICK_RATE ?? 20);
/** The game's time in one tick. */
export const TICK_SECONDS = 1 / TICK_RATE;
/** The clock's, which the driver stretches if a tick's work would not fit. */
export const TICK_MS = (1000 / TICK_RATE) * Number(process.env.BENCH_STRETCH ?? 1);

/** A distance that is not negative, in 256ths of a metre. */
export function packMetres(metres) {
  return (metres * 256 + 0.5) | 0;
}

/** An angle in 256ths of a turn. */
export function packAngle(radians) {
  return Math.round(radians * (128 / Math.PI)) & 0xff;
}
