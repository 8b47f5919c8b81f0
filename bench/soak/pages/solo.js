// A player who submits one solo run after another.

import { openRoom } from 'tickroom/client';

const room = await openRoom({ solo: true });
globalThis.look = () => ({ status: room.status, rules: room.shared.rules, schema });

async function playRuns() {
  for (;;) {
    while (!room.run.ended) {
      room.input({ x: Math.random() * 2 - 1 });
      await room.command('move').catch(() => {});
    }
    if (room.run.ranked) {
      const { score, replay } = await room.submit();
      if (score !== room.run.score) tell({ fault: `a run of ${room.run.score} got ${score}` });
      await tell({ verdict: { score, replay } });
    } else {
      tell({ reason: 'unranked' });
    }
    await room.restart();
  }
}
void playRuns();
