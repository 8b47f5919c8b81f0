// The `relay` workload: with no rules, the room passes on each player's pose.
import { defineGame } from 'tickroom';

export const game = defineGame({ seats: 16, tickRate: 15, precision: 1 / 256 });
