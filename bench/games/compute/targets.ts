// A target choice by filter and sort: each tower shoots the three weakest creeps in its range.
import { vec, type Vec } from 'tickroom';
import { roll, type Dice } from './numbers';

export interface Tower {
  pos: Vec;
  kills: number;
}

export interface Creep {
  pos: Vec;
  health: number;
  seed: number;
}

const TOWERS_A_SIDE = 4;
const CREEPS = 100;
const SIDE = 64;
const RANGE = 16;
const SHOTS = 3;
const DAMAGE = 5;

export function newTowers(): Tower[] {
  const spacing = SIDE / TOWERS_A_SIDE;
  return Array.from({ length: TOWERS_A_SIDE * TOWERS_A_SIDE }, (_, index) => {
    const column = index % TOWERS_A_SIDE;
    const row = Math.floor(index / TOWERS_A_SIDE);
    return { pos: { x: (column + 0.5) * spacing, y: (row + 0.5) * spacing }, kills: 0 };
  });
}

export function newCreeps(): Creep[] {
  return Array.from({ length: CREEPS }, (_, index) => {
    const creep = { pos: { x: 0, y: 0 }, health: 0, seed: index + 1 };
    respawn(creep);
    return creep;
  });
}

/** In 16ths of a metre, which a field holds exactly. */
function anywhere(dice: Dice): Vec {
  return { x: roll(dice, SIDE * 16) / 16, y: roll(dice, SIDE * 16) / 16 };
}

function respawn(creep: Creep): void {
  creep.pos = anywhere(creep);
  creep.health = 50 + 10 * roll(creep, 16);
}

export function shoot(tower: Tower, creeps: Creep[]): void {
  const rangeTo = (creep: Creep) => vec.distance(tower.pos, creep.pos);
  const targets = creeps
    .filter((creep) => rangeTo(creep) <= RANGE)
    .sort((a, b) => a.health - b.health || rangeTo(a) - rangeTo(b))
    .slice(0, SHOTS);
  for (const target of targets) {
    if (target.health > DAMAGE) {
      target.health -= DAMAGE;
    } else {
      tower.kills += 1;
      respawn(target);
    }
  }
}

export function towerState(tower: Tower): number[] {
  return [tower.kills];
}

export function creepState({ pos, health, seed }: Creep): number[] {
  return [pos.x, pos.y, health, seed];
}
