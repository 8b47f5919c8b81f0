// A player who queues for one match after another.

import { matchmake } from 'tickroom/client';
import { play, tellResult } from './play';

const match = matchmake();
globalThis.look = () => ({ status: match.status, schema });

match.on('room', play);
match.on('error', ({ code }) => tell({ reason: code }));
match.on('matchEnded', ({ forfeit, places }) => {
  // Nobody here ever leaves, so a forfeit is a seat that was lost.
  if (forfeit) tell({ fault: 'a match was forfeited' });
  if (match.session) tellResult(match.session.room, match.session.round, places);
});
