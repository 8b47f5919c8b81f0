// The functions of `Math` whose last bits differ between JavaScript engines, done by ours.

import { call } from '../link';
import { charge } from '../meter';

/** It is call 0, so that it works while modules load, before a script has the engine's table. */
const MATH = 0;

// The numbers are positions in the engine's table of functions.
export const mathSin = (x: number): number => call(MATH, 0, +x);
export const mathCos = (x: number): number => call(MATH, 1, +x);
export const mathTan = (x: number): number => call(MATH, 2, +x);
export const mathAsin = (x: number): number => call(MATH, 3, +x);
export const mathAcos = (x: number): number => call(MATH, 4, +x);
export const mathAtan = (x: number): number => call(MATH, 5, +x);
export const mathAtan2 = (y: number, x: number): number => call(MATH, 6, +y, +x);
export const mathSinh = (x: number): number => call(MATH, 7, +x);
export const mathCosh = (x: number): number => call(MATH, 8, +x);
export const mathTanh = (x: number): number => call(MATH, 9, +x);
export const mathAsinh = (x: number): number => call(MATH, 10, +x);
export const mathAcosh = (x: number): number => call(MATH, 11, +x);
export const mathAtanh = (x: number): number => call(MATH, 12, +x);
export const mathExp = (x: number): number => call(MATH, 13, +x);
export const mathExpm1 = (x: number): number => call(MATH, 14, +x);
export const mathLog = (x: number): number => call(MATH, 15, +x);
export const mathLog2 = (x: number): number => call(MATH, 16, +x);
export const mathLog10 = (x: number): number => call(MATH, 17, +x);
export const mathLog1p = (x: number): number => call(MATH, 18, +x);
export const mathCbrt = (x: number): number => call(MATH, 20, +x);
const POW = 19;
const HYPOT = 21;

export function mathPow(base: number, exponent: number): number {
  return exponent === 2 ? base * base : call(MATH, POW, +base, +exponent);
}

export function mathHypot(...sides: number[]): number {
  if (sides.length === 2) return call(MATH, HYPOT, +sides[0], +sides[1]);
  let length = 0;
  for (const side of sides) length = call(MATH, HYPOT, length, +side);
  return length;
}

/** The `**` operator. */
export function power(base: number | bigint, exponent: number | bigint): number | bigint {
  if (typeof base !== 'bigint' && typeof exponent !== 'bigint') return mathPow(base, exponent);
  if (exponent > 0) charge(Number(exponent));
  return (base as bigint) ** (exponent as bigint);
}
