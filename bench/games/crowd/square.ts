// The driver plays a copy of this game, in which it rewrites this file to suit the crowd.

/** The square has one corner at the origin, and this many metres a side: 100 m² each for 1,000. */
export const SIDE = 316;
