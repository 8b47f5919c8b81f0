// Serves one workload on loopback, under Node or Bun: `server.mjs WORKLOAD PORT`.
// Prints a line once it listens, then answers each line of input with a census. The line `open N`
// first adds N empty rooms.
import { createInterface } from 'node:readline';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { matchMaker, Server } from '@colyseus/core';

const [workload, port] = process.argv.slice(2);
const { WorkloadRoom } = await import(`./workloads/${workload}.mjs`);

async function nativeTransport() {
  if (process.versions.bun) {
    const { BunWebSockets } = await import('@colyseus/bun-websockets');
    return new BunWebSockets();
  }
  const { WebSocketTransport } = await import('@colyseus/ws-transport');
  return new WebSocketTransport();
}

/** The rooms that are open, and the input frames that they have decoded. */
async function census() {
  const listings = await matchMaker.query({ name: workload });
  let inputs = 0;
  for (const { roomId } of listings) {
    for (const client of matchMaker.getLocalRoomById(roomId).clients) {
      // Colyseus's own counter, so that counting adds nothing to the measured path.
      inputs += client._receivedInputCount ?? 0;
    }
  }
  return { rooms: listings.length, inputs };
}

function collectGarbage() {
  if (process.versions.bun) return Bun.gc(true);
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
}

async function openEmptyRooms(count) {
  for (let opened = 0; opened < count; opened++) {
    const { roomId } = await matchMaker.createRoom(workload, {});
    matchMaker.getLocalRoomById(roomId).autoDispose = false;
  }
  collectGarbage();
}

const server = new Server({
  transport: await nativeTransport(),
  greet: false,
  gracefullyShutdown: false,
});
server.define(workload, WorkloadRoom);
await server.listen(Number(port), '127.0.0.1');
console.log(JSON.stringify({ listening: `127.0.0.1:${port}` }));

for await (const line of createInterface({ input: process.stdin })) {
  const [command, count] = line.split(' ');
  if (command === 'open') await openEmptyRooms(Number(count));
  console.log(JSON.stringify(await census()));
}
process.exit();
