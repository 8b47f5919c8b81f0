// A player in a server's room.

import { openRoom } from 'tickroom/client';
import { describe, play, tellResult } from './play';

const room = await openRoom();
globalThis.look = () => describe(room);

let told;
room.subscribe(() => {
  const { phase, number, results, unsaved } = room.round;
  const shown = phase === 'over' ? JSON.stringify([number, results]) : undefined;
  if (shown && shown !== told) {
    if (unsaved) tell({ fault: `round ${number} was shown as unsaved` });
    else tellResult(room, number, results);
  }
  told = shown;
});
void play(room);
