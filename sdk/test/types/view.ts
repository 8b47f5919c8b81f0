// What a view reads and sends, and the mistakes in view.ts.

import type { EntityId, Vec } from 'tickroom';
import type { OpenOptions, Room, ViewEntity } from '../../../sdk/src/client/types';
import { same, type bare, type game } from './games';

type G = typeof game;

export function reading(room: Room<G>, runner: ViewEntity<G, 'runner'>) {
  same<typeof room.me, ViewEntity<G, 'runner' | 'ghost'> | undefined>(true);
  same<typeof runner.seat, number>(true);
  same<typeof room.shared.deck, readonly number[]>(true);
  same<(typeof room.roster)[number]['mood'], 'calm' | 'cross'>(true);
  same<(typeof room.round.results)[number]['team'], 'red' | 'blue'>(true);
  room.on('pickup', (effect) => {
    same<typeof effect.by, EntityId | null>(true);
    same<typeof effect.at, Vec | null>(true);
    // @ts-expect-error Property 'who' does not exist
    room.get(effect.who);
  });
  room.on('enter', (entity) => same<typeof entity, ViewEntity<G>>(true));
  room.on('leave', (entity) => entity.kind === 'runner' && entity.score);

  // @ts-expect-error '"coins"' is not assignable to parameter of type '"coin" | "ghost" |
  room.all('coins');
  // @ts-expect-error '"pikup"' is not assignable to parameter of type '"dash" | "pickup"'
  room.on('pikup', () => {});
  // @ts-expect-error Did you mean 'score'?
  console.log(runner.scor);
  // @ts-expect-error Did you mean 'speed'?
  console.log(room.tune.sped);
  // @ts-expect-error Property 'options' does not exist
  console.log(room.roster[0]?.options);
  // @ts-expect-error Cannot assign to 'score' because it is a read-only property
  runner.score = 99;
  // @ts-expect-error Property 'push' does not exist on type 'readonly number[]'
  room.shared.deck.push(1);
}

export async function sending(room: Room<G>, empty: Room<typeof bare>) {
  room.input({ x: 0.5, y: true, dash: false, boo: true });
  await room.command('play', { cards: room.shared.deck });
  await room.command('pass');

  // @ts-expect-error 'dahs' does not exist
  room.input({ x: 1, dahs: true });
  // @ts-expect-error Type 'number' is not assignable
  room.input({ dash: 1 });
  // @ts-expect-error 'x' does not exist in type 'NothingDeclared'
  empty.input({ x: 1 });
  // @ts-expect-error Argument of type '"fold"' is not assignable
  await room.command('fold');
  // @ts-expect-error Did you mean to write 'cards'?
  await room.command('play', { card: [1] });
}

export const options: OpenOptions<G>[] = [
  { room: 'attic', name: 'Ada', options: { hat: 2 } },
  // @ts-expect-error 'cape' does not exist
  { options: { cape: 2 } },
];

export const handling: OpenOptions<G>[] = [
  { overlay: false, reload: false },
  { overlay: { rematch: 'Revanche', messages: { 'room-full': 'Complet' } } },
  // @ts-expect-error Did you mean to write 'rematch'?
  { overlay: { remach: 'Revanche' } },
];

export function recovering(room: Room<G>) {
  same<typeof room.round.unsaved, boolean>(true);
  if (room.status === 'reconnecting') console.log(room.reason?.code);
  if (room.reason?.code === 'room-over') room.rejoin();
  // @ts-expect-error have no overlap
  if (room.status === 'disconnected') room.leave();
}
