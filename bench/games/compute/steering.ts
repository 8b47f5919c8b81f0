// Vector steering: ships fly a circuit of buoys, and swerve round the rocks ahead of them.
import { vec, type Vec } from 'tickroom';
import { roll } from './numbers';

export interface Ship {
  pos: Vec;
  vel: Vec;
  /** The buoy that it is making for. */
  leg: number;
}

const SHIPS = 200;
const TOP_SPEED = 8;
const THRUST = 12;
const ARRIVAL = 3;
const LOOK_AHEAD_SECONDS = 0.75;
const CLEARANCE = 2;
const SWERVE = 6;

const BUOYS = [
  { x: 10, y: 10 },
  { x: 90, y: 20 },
  { x: 20, y: 55 },
  { x: 85, y: 90 },
  { x: 10, y: 85 },
];

const ROCKS = [
  { pos: { x: 35, y: 15 }, radius: 4 },
  { pos: { x: 65, y: 14 }, radius: 3 },
  { pos: { x: 70, y: 33 }, radius: 5 },
  { pos: { x: 42, y: 41 }, radius: 4 },
  { pos: { x: 45, y: 71 }, radius: 3 },
  { pos: { x: 68, y: 77 }, radius: 4 },
  { pos: { x: 38, y: 90 }, radius: 5 },
  { pos: { x: 7, y: 45 }, radius: 4 },
];

export function newShips(): Ship[] {
  const dice = { seed: 1 };
  return Array.from({ length: SHIPS }, () => ({
    pos: { x: roll(dice, 100), y: roll(dice, 100) },
    vel: { x: 0, y: 0 },
    leg: roll(dice, BUOYS.length),
  }));
}

/** Moves on to the next buoy if it is time to, and returns the ship's new velocity. */
export function steer(ship: Ship, dt: number): Vec {
  if (vec.distance(ship.pos, BUOYS[ship.leg]) < ARRIVAL) ship.leg = (ship.leg + 1) % BUOYS.length;

  let wanted = vec.scale(vec.unit(vec.sub(BUOYS[ship.leg], ship.pos)), TOP_SPEED);
  const ahead = vec.addScaled(ship.pos, ship.vel, LOOK_AHEAD_SECONDS);
  for (const rock of ROCKS) {
    const away = vec.sub(ahead, rock.pos);
    const overlap = rock.radius + CLEARANCE - vec.length(away);
    if (overlap > 0) wanted = vec.addScaled(wanted, vec.unit(away), overlap * SWERVE);
  }
  const change = vec.limit(vec.sub(wanted, ship.vel), THRUST * dt);
  return vec.limit(vec.add(ship.vel, change), TOP_SPEED);
}

export function shipState({ pos, vel, leg }: Ship): number[] {
  return [pos.x, pos.y, vel.x, vel.y, leg];
}
