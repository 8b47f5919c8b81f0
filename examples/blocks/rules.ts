// What is true: when a round starts and ends, who won, and who may pause.

import type { Entity, World } from 'tickroom';
import { nextActions } from './bots';
import { COUNTDOWN_SECONDS, game } from './game';

type Board = Entity<typeof game, 'board'>;
type Room = World<typeof game>;

const isUnderWay = ({ round }: Room) => round.phase === 'countdown' || round.phase === 'live';
const people = (world: Room) => world.seats.filter((seat) => seat.driver === 'person');
const entrants = (world: Room) => world.all('board').filter((board) => board.state !== 'idle');

/** Boards may run late, so a lead counts only once the others have played as many ticks. */
function isDecided(boards: Board[]): boolean {
  const playing = boards.filter((board) => board.state === 'playing');
  if (playing.every((board) => board.seat.driver === 'bot')) return true;
  if (playing.length === 1 && boards.length > 1 && playing[0].mode !== 'race') {
    return boards.every((board) => board.clock <= playing[0].clock);
  }
  const wins = ({ clock }: Board) => playing.every((board) => board.clock >= clock);
  return boards.some((board) => board.state === 'done' && wins(board));
}

/** Those at the goal rank by time, those still in by score, and the rest by how long they lasted. */
function merit({ state, clock, score }: Board): number[] {
  if (state === 'done') return [2, -clock];
  return state === 'playing' ? [1, score] : [0, clock];
}

function finish(world: Room): void {
  const ranked = entrants(world).map((board) => ({ seat: board.seat, merit: merit(board) }));
  ranked.sort((a, b) => b.merit[0] - a.merit[0] || b.merit[1] - a.merit[1]);
  const places = new Map<string, Board['seat'][]>();
  for (const { seat, merit } of ranked) {
    places.set(merit.join(), [...(places.get(merit.join()) ?? []), seat]);
  }
  world.finish({ seats: [...places.values()] });
}

export default game.rules({
  join: () => ({ kind: 'board' }),

  roundStart(world) {
    const fields = {
      state: 'playing',
      mode: world.shared.mode,
      seed: Math.floor(world.random() * 2 ** 32),
      startTick: world.tick + world.ticks(COUNTDOWN_SECONDS),
    } as const;
    for (const seat of world.seats) world.embody(seat, 'board', undefined, fields);
  },

  tick(world) {
    const boards = entrants(world);
    if (!isUnderWay(world)) {
      for (const board of boards) if (board.state === 'playing') board.state = 'idle';
      return;
    }
    const isAlone = people(world).length === 1;
    for (const board of boards) board.mayPause = isAlone;
    if (isDecided(boards)) finish(world);
  },

  commands: {
    choose(_seat, { mode }, world) {
      if (isUnderWay(world)) return world.refuse('A round is under way.');
      world.shared.mode = mode;
    },
    start(_seat, _args, world) {
      if (isUnderWay(world)) return world.refuse('A round is under way.');
      world.startRound();
    },
    end(_seat, _args, world) {
      if (people(world).length > 1) return world.refuse('Others are playing.');
      finish(world);
    },
  },

  kinds: {
    board: {
      think: (self, world) => ({
        act: nextActions(self, world),
        present: !people(world).some((seat) => seat.body?.paused),
      }),
    },
  },
});
