// The `crowd` workload: bench/games/crowd, written for the least CPU and bytes in Colyseus.
import assert from 'node:assert/strict';
import { Encoder, schema, StateView, t } from '@colyseus/schema';
import { checkInside, RunnersRoom } from '../runners.mjs';
import { packMetres } from '../units.mjs';

const PLAYERS = Number(process.env.BENCH_PLAYERS);
const SIDE = Number(process.env.BENCH_SIDE);
const RADIUS = 40;

// Cells are as wide as a view's radius, so all that a runner sees is in the nine around it. A spare
// cell on every side saves checking the bounds.
const COLUMNS = Math.floor(SIDE / RADIUS) + 3;
const NOBODY = -1;

// The patches of all the views are written to one buffer.
Encoder.BUFFER_SIZE = 4 * 1024 * 1024;

const coordinate = packMetres(SIDE) <= 0xffff ? t.uint16 : t.uint32;
const Runner = schema({ x: coordinate(), y: coordinate(), heading: t.uint8() }, 'Runner');
const State = schema({ runners: t.map(Runner).view() }, 'State');

function cellAt(x, y) {
  return (((y / RADIUS) | 0) + 1) * COLUMNS + ((x / RADIUS) | 0) + 1;
}

/** Runners are known by their place in `bodies`, so nobody may leave while it is measured. */
export class WorkloadRoom extends RunnersRoom {
  maxClients = PLAYERS;
  seatReservationTimeout = 60;
  side = SIDE;
  /** Each runner's view, whom it holds, and last tick's list to use again. */
  sights = [];
  runnerX = new Float64Array(PLAYERS);
  runnerY = new Float64Array(PLAYERS);
  /** Each cell's runners, as a chain. */
  firstInCell = new Int16Array(COLUMNS * COLUMNS);
  nextInCell = new Int16Array(PLAYERS);
  /** While one view is updated: who was in it, and who is. New numbers save clearing it. */
  marks = new Float64Array(PLAYERS);
  lastMark = 0;

  onCreate() {
    this.state = new State();
    super.onCreate();
  }

  newRunner() {
    return new Runner();
  }

  /** A key is sent each time that its runner comes into view, so it is kept short. */
  keyOf() {
    return this.bodies.length.toString(36);
  }

  onJoin(client) {
    super.onJoin(client);
    client.view = new StateView();
    this.sights.push({ view: client.view, held: [], spare: [] });
  }

  onBeforePatch() {
    const { bodies, firstInCell, nextInCell, runnerX, runnerY } = this;
    firstInCell.fill(NOBODY);
    for (let runner = 0; runner < bodies.length; runner++) {
      const body = bodies[runner];
      body.step(SIDE);
      runnerX[runner] = body.x;
      runnerY[runner] = body.y;
      const cell = cellAt(body.x, body.y);
      nextInCell[runner] = firstInCell[cell];
      firstInCell[cell] = runner;
    }
    for (let runner = 0; runner < bodies.length; runner++) {
      this.look(this.sights[runner], runnerX[runner], runnerY[runner]);
    }
  }

  /** Tells a view only who has come and who has gone. */
  look(sight, x, y) {
    const { bodies, firstInCell, nextInCell, runnerX, runnerY, marks } = this;
    const { view, held, spare: inRange } = sight;
    const wasHeld = ++this.lastMark;
    const isHeld = ++this.lastMark;
    for (const other of held) marks[other] = wasHeld;

    let count = 0;
    const centre = cellAt(x, y);
    for (let middle = centre - COLUMNS; middle <= centre + COLUMNS; middle += COLUMNS) {
      for (let cell = middle - 1; cell <= middle + 1; cell++) {
        for (let other = firstInCell[cell]; other !== NOBODY; other = nextInCell[other]) {
          const offsetX = runnerX[other] - x;
          const offsetY = runnerY[other] - y;
          if (offsetX * offsetX + offsetY * offsetY > RADIUS * RADIUS) continue;
          if (marks[other] !== wasHeld) view.add(bodies[other].synced);
          marks[other] = isHeld;
          inRange[count++] = other;
        }
      }
    }
    if (inRange.length > count) inRange.length = count;
    for (const other of held) {
      if (marks[other] === wasHeld) view.remove(bodies[other].synced);
    }
    sight.held = inRange;
    sight.spare = held;
  }
}

/** Throws unless two states that the first to join has decoded show near runners, all moving. */
export function checkState(before, after) {
  const own = after.runners['0'];
  const runners = Object.entries(after.runners);
  assert.ok(runners.length > 1, 'nobody else is in view');
  checkInside(Object.values(after.runners), SIDE);
  for (const [key, runner] of runners) {
    const range = Math.hypot(runner.x - own.x, runner.y - own.y);
    assert.ok(range <= packMetres(RADIUS + 0.01), 'a runner is seen from too far');
    assert.notDeepEqual(runner, before.runners[key], 'a runner has not moved');
  }
}
