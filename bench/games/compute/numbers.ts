// Dice and a checksum that need no engine, so that they give the same results in plain Node.

export interface Dice {
  seed: number;
}

/** A whole number below `count`, from a linear congruential generator's high bits. */
export function roll(dice: Dice, count: number): number {
  dice.seed = (Math.imul(dice.seed, 1664525) + 1013904223) >>> 0;
  return (dice.seed >>> 16) % count;
}

/** Of every number in each of `states`. */
export function checksum(states: number[][]): number {
  let sum = 1;
  for (const state of states) {
    for (const value of state) {
      // An odd factor keeps every bit of a whole number, and a large one shows fractions.
      sum = (Math.imul(sum, 31) + Math.round(value * 65537)) >>> 0;
    }
  }
  return sum;
}
