// The `horde` workload: bench/games/horde, written for the least CPU and bytes in Colyseus.
import assert from 'node:assert/strict';
import { Encoder, schema, t } from '@colyseus/schema';
import { checkInside, checkRunners, keepInside, RunnersRoom } from '../runners.mjs';
import { packMetres, TICK_SECONDS } from '../units.mjs';

const MOBS = 1000;
const SIDE = 100;
const MOB_SPEED = 2;
const REACH = 0.8;
const PUSH = 2;

// Mobs keep 1 m apart, so with cells of 1 m a mob's neighbours are in the nine around it. A spare
// cell on every side saves checking the bounds.
const COLUMNS = SIDE + 3;
const NO_MOB = -1;

// The default does not hold the whole state.
Encoder.BUFFER_SIZE = 64 * 1024;

const Mob = schema({ x: t.uint16(), y: t.uint16() }, 'Mob');
const Runner = schema({ x: t.uint16(), y: t.uint16(), heading: t.uint8() }, 'Runner');
const State = schema({ runners: t.map(Runner), mobs: t.array(Mob) }, 'State');

function cellAt(x, y) {
  return ((y | 0) + 1) * COLUMNS + (x | 0) + 1;
}

export class WorkloadRoom extends RunnersRoom {
  side = SIDE;
  /** The bodies' positions again, as every mob reads them all. */
  preyX = new Float64Array(this.maxClients);
  preyY = new Float64Array(this.maxClients);
  mobX = new Float64Array(MOBS);
  mobY = new Float64Array(MOBS);
  /** The items of `state.mobs`, which is slower to index. */
  syncedMobs = Array.from({ length: MOBS }, () => new Mob());
  /** Each cell's mobs, as a chain. */
  firstInCell = new Int16Array(COLUMNS * COLUMNS);
  nextInCell = new Int16Array(MOBS);

  onCreate() {
    this.state = new State();
    super.onCreate();
    for (let mob = 0; mob < MOBS; mob++) {
      this.moveMob(mob, Math.random() * SIDE, Math.random() * SIDE);
      this.state.mobs.push(this.syncedMobs[mob]);
    }
  }

  newRunner() {
    return new Runner();
  }

  onBeforePatch() {
    if (this.bodies.length === 0) return;
    this.bodies.forEach((body, seat) => {
      body.step(SIDE);
      this.preyX[seat] = body.x;
      this.preyY[seat] = body.y;
    });
    this.fillCells();
    for (let mob = 0; mob < MOBS; mob++) this.chase(mob, this.bodies.length);
  }

  fillCells() {
    const { mobX, mobY, firstInCell, nextInCell } = this;
    firstInCell.fill(NO_MOB);
    for (let mob = 0; mob < MOBS; mob++) {
      const cell = cellAt(mobX[mob], mobY[mob]);
      nextInCell[mob] = firstInCell[cell];
      firstInCell[cell] = mob;
    }
  }

  chase(mob, seats) {
    const { preyX, preyY, mobX, mobY, firstInCell, nextInCell } = this;
    const x = mobX[mob];
    const y = mobY[mob];

    let toPreyX = 0;
    let toPreyY = 0;
    let rangeSquared = Infinity;
    for (let seat = 0; seat < seats; seat++) {
      const offsetX = preyX[seat] - x;
      const offsetY = preyY[seat] - y;
      const squared = offsetX * offsetX + offsetY * offsetY;
      if (squared >= rangeSquared) continue;
      toPreyX = offsetX;
      toPreyY = offsetY;
      rangeSquared = squared;
    }
    if (rangeSquared < REACH * REACH) return this.sendToAnEdge(mob);

    const pull = MOB_SPEED / Math.sqrt(rangeSquared);
    let velocityX = toPreyX * pull;
    let velocityY = toPreyY * pull;
    const corner = cellAt(x, y) - COLUMNS - 1;
    for (let row = 0; row < 3; row++) {
      for (let column = 0; column < 3; column++) {
        let other = firstInCell[corner + row * COLUMNS + column];
        for (; other !== NO_MOB; other = nextInCell[other]) {
          const awayX = x - mobX[other];
          const awayY = y - mobY[other];
          const gapSquared = awayX * awayX + awayY * awayY;
          if (gapSquared === 0 || gapSquared >= 1) continue;
          const push = PUSH / Math.sqrt(gapSquared) - PUSH;
          velocityX += awayX * push;
          velocityY += awayY * push;
        }
      }
    }
    this.moveMob(
      mob,
      keepInside(x + velocityX * TICK_SECONDS, SIDE),
      keepInside(y + velocityY * TICK_SECONDS, SIDE),
    );
  }

  sendToAnEdge(mob) {
    const along = Math.random() * SIDE;
    const edge = Math.random() < 0.5 ? 0 : SIDE;
    if (Math.random() < 0.5) this.moveMob(mob, along, edge);
    else this.moveMob(mob, edge, along);
  }

  moveMob(mob, x, y) {
    const synced = this.syncedMobs[mob];
    this.mobX[mob] = x;
    this.mobY[mob] = y;
    synced.x = packMetres(x);
    synced.y = packMetres(y);
  }
}

/** Throws unless two decoded states, seconds apart, show a full room in which every mob moves. */
export function checkState(before, after) {
  checkRunners(before, after);
  assert.equal(after.mobs.length, MOBS, 'mobs are missing');
  checkInside([...Object.values(after.runners), ...after.mobs], SIDE);
  after.mobs.forEach((mob, index) => {
    assert.notDeepEqual(mob, before.mobs[index], 'a mob has not moved');
  });
}
