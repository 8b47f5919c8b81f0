// Players: what a game declares about them, and what its view calls.

import { defineGame, f } from 'tickroom';
import type { Room, Settings } from '../../../sdk/src/client/types';
import type { Friends, Me, Player, Saves } from '../../../sdk/src/players/types';
import { same } from './games';

declare function configure(settings: Settings): void;
declare const player: Player;
declare const saves: Saves;
declare const friends: Friends;

const game = defineGame({
  seats: 4,
  guests: 0,
  reservedNames: ['Referee'],
  rounds: { seconds: 60 },
  records: { keep: 20 },
  seat: { gold: f.u32({ saved: true }), hats: f.list(f.u8(), 9, { saved: true }) },
  mergeSaves: {
    'server:gold': 'sum',
    'level:*': 'larger',
    notes: (account: string, guest: string) => account + guest,
    rest: (account, guest, key) => (key.length > 3 ? account : guest),
  },
  mergeStats: { 'time:*': 'smaller', streak: (account, guest) => Math.max(account, guest) },
});

// A function among the declarations must not cost the game its inferred types.
declare const room: Room<typeof game>;
same<(typeof room.roster)[number]['gold'], number>(true);

defineGame({ seats: 2, rounds: {}, records: true });
// @ts-expect-error 'kept' does not exist
defineGame({ seats: 2, rounds: {}, records: { kept: 5 } });
// @ts-expect-error Type 'boolean' is not assignable to type 'number'
defineGame({ seats: 2, guests: false });
// @ts-expect-error Type '"largest"' is not assignable
defineGame({ seats: 2, mergeSaves: { best: 'largest' } });
// @ts-expect-error Type 'string' is not assignable to type 'number'
defineGame({ seats: 2, mergeStats: { best: () => 'many' } });
// @ts-expect-error Did you mean to write 'saved'?
f.u8({ save: true });
// @ts-expect-error 'saved' does not exist
f.ref({ saved: true });

configure({ url: 'https://example.com/coins/', auth: () => null, texts: { close: 'Fermer' } });
// @ts-expect-error Type 'string' is not assignable to type 'Auth'
configure({ auth: 'a.b.c' });

same<Awaited<ReturnType<typeof player.get>>, Me>(true);
const { value } = await saves.get<number>('volume');
same<typeof value, number | null>(true);
saves.onConflict(({ key, mine }) => (key === 'volume' ? { value: mine } : 'theirs'));
// @ts-expect-error Type 'number' is not assignable
saves.onConflict(() => 3);
// @ts-expect-error Argument of type 'string' is not assignable to parameter of type 'number'
void saves.add('coins', '3');
friends.onInvite((invite) => same<typeof invite.room, string>(true));
