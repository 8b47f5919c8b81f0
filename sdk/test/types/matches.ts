// Relay rooms and matchmaking.

import { defineGame, f } from 'tickroom';
import type { Match, Played } from '../../../sdk/src/match/types';
import type { RelayRoom, RelayTypes } from '../../../sdk/src/relay/types';

declare function connect<T extends RelayTypes = {}>(): Promise<RelayRoom<T>>;
declare function matchmake<P extends Played = {}>(): Match<P>;

const loose = await connect();
loose.me.set({ anything: 1 });
loose.on('chat', (text, from) => [text.length, from.name, from.state?.x]);

interface Sent {
  state: { x: number };
  objects: { ball: { spin: number } };
  shared: { level: number };
  messages: { chat: string };
}
const room = await connect<Sent>();
room.on('join', (player) => player.state?.x.toFixed());
room.objects.get('ball')?.state?.spin.toFixed();
room.shared.get('level')?.toFixed();
// @ts-expect-error 'y' does not exist
room.me.set({ y: 1 });
// @ts-expect-error not assignable to parameter of type 'string'
room.send('chat', 3);
matchmake<Sent>().on('room', (relay) => relay.me.set({ x: 1 }));

const game = defineGame({
  match: { preset: 'teams', settings: { map: f.oneOf('dunes', 'docks') } },
  commands: { quit: {} },
});
game.rules({
  commands: {
    quit(seat, _, world) {
      seat.eliminated = world.shared.settings.map === 'docks' && seat.team === 'red';
      seat.score += 1;
    },
  },
});
const { session } = matchmake<typeof game>();
await session?.room.command('quit');
await session?.configure({ map: 'docks' });
// @ts-expect-error '"moon"' is not assignable
await session?.configure({ map: 'moon' });
// @ts-expect-error Did you mean to write 'scoreTarget'?
defineGame({ match: { preset: 'duel', scoretarget: 3 } });
