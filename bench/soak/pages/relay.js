// A player in a relay room. Their mark is a shared value, which only the server can bring back.

import { connect } from 'tickroom/client';
import { reasonTeller } from './play';

const room = await connect();
room.on('status', reasonTeller(room));
if (!sessionStorage.isMarked) room.shared.set('mark', Math.random());
sessionStorage.isMarked = true;

setInterval(() => room.me.set({ x: Math.random(), y: Math.random(), z: 0, yaw: 0 }), 100);
globalThis.look = () => {
  const { status, id, me, shared } = room;
  return { status, room: id, seat: me.seat, mark: shared.get('mark'), schema };
};
