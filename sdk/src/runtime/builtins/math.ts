// The functions of `Math` whose last bits differ between JavaScript engines, done by ours.

import { math } from '../link';
import { charge } from '../meter';

// The numbers are positions in the engine's table of functions.
export const mathSin = (x: number): number => math(0, +x);
export const mathCos = (x: number): number => math(1, +x);
export const mathTan = (x: number): number => math(2, +x);
export const mathAsin = (x: number): number => math(3, +x);
export const mathAcos = (x: number): number => math(4, +x);
export const mathAtan = (x: number): number => math(5, +x);
export const mathAtan2 = (y: number, x: number): number => math(6, +y, +x);
export const mathSinh = (x: number): number => math(7, +x);
export const mathCosh = (x: number): number => math(8, +x);
export const mathTanh = (x: number): number => math(9, +x);
export const mathAsinh = (x: number): number => math(10, +x);
export const mathAcosh = (x: number): number => math(11, +x);
export const mathAtanh = (x: number): number => math(12, +x);
export const mathExp = (x: number): number => math(13, +x);
export const mathExpm1 = (x: number): number => math(14, +x);
export const mathLog = (x: number): number => math(15, +x);
export const mathLog2 = (x: number): number => math(16, +x);
export const mathLog10 = (x: number): number => math(17, +x);
export const mathLog1p = (x: number): number => math(18, +x);
export const mathCbrt = (x: number): number => math(20, +x);
const POW = 19;
const HYPOT = 21;

export function mathPow(base: number, exponent: number): number {
  return exponent === 2 ? base * base : math(POW, +base, +exponent);
}

export function mathHypot(...sides: number[]): number {
  if (sides.length === 2) return math(HYPOT, +sides[0], +sides[1]);
  let length = 0;
  for (const side of sides) length = math(HYPOT, length, +side);
  return length;
}

/** The `**` operator. */
export function power(base: number | bigint, exponent: number | bigint): number | bigint {
  if (typeof base !== 'bigint' && typeof exponent !== 'bigint') return mathPow(base, exponent);
  if (exponent > 0) charge(Number(exponent));
  return (base as bigint) ** (exponent as bigint);
}
