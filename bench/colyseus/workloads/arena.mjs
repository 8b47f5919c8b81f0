// The `arena` workload: bench/games/arena, written for the least CPU and bytes in Colyseus.
// The simulation runs on plain numbers; a schema holds only what is sent, in the smallest type.
import assert from 'node:assert/strict';
import { Room } from '@colyseus/core';
import { schema, t } from '@colyseus/schema';
import { packAngle, packMetres, TICK_MS, TICK_SECONDS } from '../units.mjs';

const SEATS = 8;
const COINS = 32;
const SIDE = 40;
const SPEED = 6;
const EASING = 0.25;
const REACH = 0.8;

const Stick = schema({ x: t.int8(), y: t.int8() }, 'Stick');
const Coin = schema({ x: t.uint16(), y: t.uint16() }, 'Coin');
const Runner = schema(
  { x: t.uint16(), y: t.uint16(), heading: t.uint8(), score: t.uint16() },
  'Runner',
);
const State = schema({ runners: t.map(Runner), coins: t.array(Coin) }, 'State');

function anywhere() {
  return Math.random() * SIDE;
}

function keepInside(coordinate) {
  return Math.min(Math.max(coordinate, 0), SIDE);
}

class Body {
  x = anywhere();
  y = anywhere();
  velocityX = 0;
  velocityY = 0;
  synced = new Runner({ score: 0 });

  constructor(sessionId, input) {
    this.sessionId = sessionId;
    this.input = input;
  }

  step() {
    const stick = this.input.latest;
    this.velocityX += (stick.x * (SPEED / 127) - this.velocityX) * EASING;
    this.velocityY += (stick.y * (SPEED / 127) - this.velocityY) * EASING;
    this.x = keepInside(this.x + this.velocityX * TICK_SECONDS);
    this.y = keepInside(this.y + this.velocityY * TICK_SECONDS);
    this.synced.x = packMetres(this.x);
    this.synced.y = packMetres(this.y);
    this.synced.heading = packAngle(Math.atan2(this.velocityY, this.velocityX));
  }
}

export class WorkloadRoom extends Room {
  maxClients = SEATS;
  patchRate = TICK_MS;
  bodies = [];
  coinX = new Float64Array(COINS);
  coinY = new Float64Array(COINS);

  onCreate() {
    this.state = new State();
    // Without a buffer Colyseus decodes into one object a client, and clones nothing.
    this.inputs = this.defineInput(Stick, { bufferMaxSize: 0 });
    for (let coin = 0; coin < COINS; coin++) {
      this.state.coins.push(new Coin());
      this.scatter(coin);
    }
  }

  onJoin({ sessionId }) {
    const body = new Body(sessionId, this.inputs.get(sessionId));
    this.bodies.push(body);
    this.state.runners.set(sessionId, body.synced);
  }

  onLeave({ sessionId }) {
    this.bodies = this.bodies.filter((body) => body.sessionId !== sessionId);
    this.state.runners.delete(sessionId);
  }

  // The patch timer also drives the game: a simulation timer would be a second wake-up a tick.
  onBeforePatch() {
    for (const body of this.bodies) {
      body.step();
      this.collect(body);
    }
  }

  collect(body) {
    const { coinX, coinY } = this;
    for (let coin = 0; coin < COINS; coin++) {
      const offsetX = coinX[coin] - body.x;
      const offsetY = coinY[coin] - body.y;
      if (offsetX * offsetX + offsetY * offsetY <= REACH * REACH) {
        body.synced.score += 1;
        this.scatter(coin);
      }
    }
  }

  scatter(coin) {
    const synced = this.state.coins[coin];
    this.coinX[coin] = anywhere();
    this.coinY[coin] = anywhere();
    synced.x = packMetres(this.coinX[coin]);
    synced.y = packMetres(this.coinY[coin]);
  }
}

/** Throws unless two decoded states, seconds apart, show a full room at play. */
export function checkState(before, after) {
  const runners = Object.entries(after.runners);
  assert.equal(runners.length, SEATS, 'the room is not full');
  assert.equal(after.coins.length, COINS, 'coins are missing');
  for (const { x, y } of [...Object.values(after.runners), ...after.coins]) {
    assert.ok(x <= packMetres(SIDE) && y <= packMetres(SIDE), 'something is outside the arena');
  }
  for (const [sessionId, runner] of runners) {
    assert.notDeepEqual(runner, before.runners[sessionId], 'a runner has not moved');
  }
  const scored = runners.some(([, runner]) => runner.score > 0);
  assert.ok(scored, 'nobody has taken a coin');
}
