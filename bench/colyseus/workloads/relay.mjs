// The `relay` workload: each player sends a pose, and the room copies it into the state.
import assert from 'node:assert/strict';
import { Room } from '@colyseus/core';
import { schema, t } from '@colyseus/schema';
import { checkRunners, keepInside } from '../runners.mjs';
import { packAngle, packMetres, TICK_MS, TICK_SECONDS } from '../units.mjs';

const SEATS = 16;
const SIDE = 40;
const SPEED = 6;
const BOB_RADIANS_PER_SECOND = 3;

const Pose = schema({ x: t.uint16(), y: t.uint16(), z: t.uint16(), yaw: t.uint8() }, 'Pose');
const State = schema({ runners: t.map(Pose) }, 'State');

export class WorkloadRoom extends Room {
  maxClients = SEATS;
  patchRate = TICK_MS;
  members = [];
  joins = 0;

  onCreate() {
    this.state = new State();
    // Without a buffer Colyseus decodes into one object a client, and clones nothing.
    this.inputs = this.defineInput(Pose, { bufferMaxSize: 0 });
  }

  onJoin({ sessionId }) {
    const [key, shown] = [(this.joins++).toString(36), new Pose()];
    this.members.push({ sessionId, key, shown, input: this.inputs.get(sessionId) });
    this.state.runners.set(key, shown);
  }

  onLeave({ sessionId }) {
    const index = this.members.findIndex((member) => member.sessionId === sessionId);
    this.state.runners.delete(this.members.splice(index, 1)[0].key);
  }

  onBeforePatch() {
    for (const { input, shown } of this.members) {
      const said = input.latest;
      shown.x = said.x;
      shown.y = said.y;
      shown.z = said.z;
      shown.yaw = said.yaw;
    }
  }
}

const witness = { x: SIDE / 2, z: SIDE / 2, bob: 0 };

/** Moves the witness on by one tick, as the driver moves the others. */
export function steer(pose, angle) {
  witness.x = keepInside(witness.x + Math.cos(angle) * SPEED * TICK_SECONDS, SIDE);
  witness.z = keepInside(witness.z + Math.sin(angle) * SPEED * TICK_SECONDS, SIDE);
  witness.bob += BOB_RADIANS_PER_SECOND * TICK_SECONDS;
  pose.x = packMetres(witness.x);
  pose.y = packMetres(1 + Math.sin(witness.bob));
  pose.z = packMetres(witness.z);
  pose.yaw = packAngle(angle);
}

/** Throws unless two decoded states, seconds apart, show a full room of moving poses. */
export function checkState(before, after) {
  checkRunners(before, after, SEATS);
  for (const { x, y, z } of Object.values(after.runners)) {
    assert.ok(Math.max(x, z) <= packMetres(SIDE) && y <= packMetres(2), 'a pose is out of bounds');
  }
}
