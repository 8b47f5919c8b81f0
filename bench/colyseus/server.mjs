// Serves one workload on loopback, under Node or Bun: `server.mjs WORKLOAD PORT`.
// Prints a line once it listens, then answers each line of input with a census.
import { createInterface } from 'node:readline';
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

const server = new Server({
  transport: await nativeTransport(),
  greet: false,
  gracefullyShutdown: false,
});
server.define(workload, WorkloadRoom);
await server.listen(Number(port), '127.0.0.1');
console.log(JSON.stringify({ listening: `127.0.0.1:${port}` }));

for await (const _ of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await census()));
}
process.exit();
