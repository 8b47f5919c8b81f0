// `tickroom/client` as a server gives it to a game that has rules and no `match`, and so has no use
// for the code of relay rooms or of matchmaking.

import { RoomError } from './error';

export * from './common';

export async function connect(): Promise<never> {
  throw new RoomError('not-relay', 'This game has rules or kinds, so join it with `openRoom`.');
}

export function matchmake(): never {
  throw new RoomError('no-match', 'This game declares no `match` in game.ts.');
}

export { matchmake as createParty, matchmake as createPrivate, matchmake as joinPrivate };
