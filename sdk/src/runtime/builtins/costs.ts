// What built-ins charge. A unit is about one interpreted operation, and native loops are faster.

import { charge } from '../meter';

const SCANNED_PER_UNIT = 4;

/** The items in a string, array or collection, and 0 for anything else. Runs none of its code. */
export function sizeOf(value: unknown): number {
  if (typeof value === 'string' || Array.isArray(value)) return value.length;
  if (value instanceof Map || value instanceof Set) return value.size;
  if (value instanceof DataView || !ArrayBuffer.isView(value)) return 0;
  return (value as Uint8Array).length;
}

/** For items that are only compared, moved or filled. The count may be any value. */
export function chargeScan(count: number): void {
  if (count >= SCANNED_PER_UNIT) charge(Math.floor(count / SCANNED_PER_UNIT));
}

/** For items that are each converted or allocated. */
export function chargeEach(count: number): void {
  if (count >= 1) charge(Math.floor(count));
}
