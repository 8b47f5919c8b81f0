// The one player that uses the real SDK: `witness.mjs WORKLOAD ADDRESS`.
// Reserves every seat, takes one and prints the socket paths of the rest. It then answers
// `start` and `end` with its counters, and at `end` checks the state that it has decoded.
import { createInterface } from 'node:readline';
import { Client } from '@colyseus/sdk';
import { TICK_MS, TICK_SECONDS } from './units.mjs';

const [workload, address] = process.argv.slice(2);
const { checkState, steer = pushStick } = await import(`./workloads/${workload}.mjs`);

function pushStick(stick, angle) {
  stick.x = Math.round(Math.cos(angle) * 127);
  stick.y = Math.round(Math.sin(angle) * 127);
}

async function reserveSeat() {
  const response = await fetch(`http://${address}/matchmake/joinOrCreate/${workload}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{}',
  });
  if (!response.ok) throw new Error(`Colyseus refused a seat: ${await response.text()}`);
  return response.json();
}

function socketPath({ processId, roomId, sessionId }) {
  return `/${processId}/${roomId}?sessionId=${sessionId}`;
}

// One at a time, so that each room fills before the next opens.
const seats = [];
while (seats.length < Number(process.env.BENCH_PLAYERS)) seats.push(await reserveSeat());

const room = await new Client(`http://${address}`).consumeSeatReservation(seats.pop());
room.reconnection.enabled = false;
room.onLeave((code) => {
  throw new Error(`Colyseus closed the witness's socket with code ${code}`);
});

const traffic = { snapshots: 0, bytes: 0, inputs: 0 };
room.connection.transport.ws.addEventListener('message', ({ data }) => {
  traffic.snapshots += 1;
  traffic.bytes += data.byteLength;
});

// Turning by the golden angle once a game second covers every direction with no random source.
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const input = room.input();
setInterval(() => {
  const angle = Math.floor(traffic.inputs * TICK_SECONDS) * GOLDEN_ANGLE;
  steer(input.data, angle);
  input.send();
  traffic.inputs += 1;
}, TICK_MS);

console.log(JSON.stringify({ paths: seats.map(socketPath) }));

let stateAtStart;
for await (const line of createInterface({ input: process.stdin })) {
  if (line === 'start') stateAtStart = room.state.toJSON();
  else checkState(stateAtStart, room.state.toJSON());
  console.log(JSON.stringify(traffic));
}
process.exit();
