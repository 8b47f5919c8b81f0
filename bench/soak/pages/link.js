// A player in a link room.

import { openRoom } from 'tickroom/client';
import { describe, play } from './play';

const room = await openRoom();
globalThis.look = () => {
  const people = room.roster.filter(({ away }) => !away).length;
  return { ...describe(room), people, epoch: room.epoch, isHost: room.link.isHost };
};
void play(room);
