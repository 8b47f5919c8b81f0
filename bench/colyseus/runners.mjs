// What the workloads share: a room of runners in a square, each steered by a stick.
// The simulation runs on plain numbers; a schema holds only what is sent, in the smallest type.
import assert from 'node:assert/strict';
import { Room } from '@colyseus/core';
import { schema, t } from '@colyseus/schema';
import { packAngle, packMetres, TICK_MS, TICK_SECONDS } from './units.mjs';

const SEATS = 8;
const SPEED = 6;
const EASING = 0.25;

const Stick = schema({ x: t.int8(), y: t.int8() }, 'Stick');

export function keepInside(coordinate, side) {
  return coordinate < 0 ? 0 : coordinate > side ? side : coordinate;
}

class Body {
  velocityX = 0;
  velocityY = 0;

  constructor(sessionId, key, input, synced, side) {
    this.sessionId = sessionId;
    this.key = key;
    this.input = input;
    this.synced = synced;
    this.x = Math.random() * side;
    this.y = Math.random() * side;
  }

  step(side) {
    const stick = this.input.latest;
    this.velocityX += (stick.x * (SPEED / 127) - this.velocityX) * EASING;
    this.velocityY += (stick.y * (SPEED / 127) - this.velocityY) * EASING;
    this.x = keepInside(this.x + this.velocityX * TICK_SECONDS, side);
    this.y = keepInside(this.y + this.velocityY * TICK_SECONDS, side);
    this.synced.x = packMetres(this.x);
    this.synced.y = packMetres(this.y);
    this.synced.heading = packAngle(Math.atan2(this.velocityY, this.velocityX));
  }
}

/**
 * A workload gives it a `side`, a `state` with a map of `runners`, and `newRunner()`. It plays in
 * `onBeforePatch`, because a simulation timer would be a second wake-up a tick.
 */
export class RunnersRoom extends Room {
  maxClients = SEATS;
  patchRate = TICK_MS;
  bodies = [];

  onCreate() {
    // Without a buffer Colyseus decodes into one object a client, and clones nothing.
    this.inputs = this.defineInput(Stick, { bufferMaxSize: 0 });
  }

  /** The key in `state.runners` of the next runner. */
  keyOf(sessionId) {
    return sessionId;
  }

  onJoin({ sessionId }) {
    const input = this.inputs.get(sessionId);
    const body = new Body(sessionId, this.keyOf(sessionId), input, this.newRunner(), this.side);
    this.bodies.push(body);
    this.state.runners.set(body.key, body.synced);
  }

  onLeave({ sessionId }) {
    const index = this.bodies.findIndex((body) => body.sessionId === sessionId);
    const [body] = this.bodies.splice(index, 1);
    this.state.runners.delete(body.key);
  }
}

/** Throws unless two decoded states, seconds apart, show a full room whose runners all move. */
export function checkRunners(before, after, seats = SEATS) {
  const runners = Object.entries(after.runners);
  assert.equal(runners.length, seats, 'the room is not full');
  for (const [sessionId, runner] of runners) {
    assert.notDeepEqual(runner, before.runners[sessionId], 'a runner has not moved');
  }
}

export function checkInside(things, side) {
  for (const { x, y } of things) {
    assert.ok(x <= packMetres(side) && y <= packMetres(side), 'something is outside the square');
  }
}
