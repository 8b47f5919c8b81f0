// The arena's size, which the steps, the rules and the view all need.

/** The arena is a square with one corner at the origin, this many metres a side. */
export const SIDE = 40;
