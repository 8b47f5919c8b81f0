// Between numbers and strings. Only plain decimals are compiled.

import { fixedPoint, interpret, unitAt } from './intrinsics';

/** Up to this many digits are held exactly, so one division rounds them as JavaScript does. */
const MOST_DIGITS = 15;
const [POINT, ZERO] = [46, 48];

/** `Number(text)` */
export function numberIn(text: string): number {
  const isNegative = text.startsWith('-');
  let [value, digits, scale] = [0, 0, 0];
  for (let at = isNegative ? 1 : 0; at < text.length; at++) {
    const digit = unitAt(text, at) - ZERO;
    if (digit === POINT - ZERO && scale === 0) {
      scale = 1;
    } else {
      if (digit < 0 || digit > 9 || ++digits > MOST_DIGITS) interpret();
      [value, scale] = [value * 10 + digit, scale * 10];
    }
  }
  if (digits === 0 && text !== '') interpret();
  const size = scale > 0 ? value / scale : value;
  return isNegative ? -size : size;
}

/** `parseFloat(given)` */
export function leadingNumber(given: unknown): number {
  return given === '' ? NaN : numberIn(`${given}`);
}

/** `parseInt(given, base)` */
export function leadingInteger(given: unknown, base: number = 10): number {
  const text = `${given}`;
  if (base !== 10 || text.startsWith('.') || text.startsWith('-.')) interpret();
  return Math.trunc(leadingNumber(text));
}

export const numberMethods: ThisType<number> = {
  toString(base: number = 10): string {
    return base === 10 ? `${this}` : interpret();
  },
  toFixed(digits: number = 0): string {
    return fixedPoint(this, digits);
  },
};
