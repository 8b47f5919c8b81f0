// `matchmake`, `createPrivate` and `joinPrivate`.

import { RoomError } from '../client/error';
import { isRevisit } from '../client/tab';
import { Handle } from './handle';
import type { Wish } from './handle';
import { codeInLink } from './links';
import type { Match, MatchOptions, Played, PrivateMatch } from './types';

export { createParty } from './links';

/** Only a page's first search goes where its address, or its last visit, says. */
let isFirst = true;

/**
 * Queues for a match, as `match` in game.ts declares it. A player who has a seat in one goes back to
 * it, and a page opened by an invite link goes to its lobby.
 */
export function matchmake<P extends Played = {}>(options: MatchOptions<P> = {}): Match<P> {
  const code = isFirst ? codeInLink(location.href) : null;
  const wish: Wish = code
    ? { want: 'code', code }
    : { want: 'match', resumes: isFirst && isRevisit() };
  isFirst = false;
  return new Handle(wish, options as MatchOptions, true) as unknown as Match<P>;
}

/** Opens a private lobby, with this player as its leader. Resolves once they are in it. */
export function createPrivate<P extends Played = {}>(
  options: MatchOptions<P> = {},
): Promise<PrivateMatch<P>> {
  return enterLobby({ want: 'lobby' }, options);
}

/** Joins a lobby by its code, however typed, or its link. Default: the code in this page's address. */
export async function joinPrivate<P extends Played = {}>(
  code: string = codeInLink(location.href) ?? '',
  options: MatchOptions<P> = {},
): Promise<PrivateMatch<P>> {
  if (code.trim() === '') throw new RoomError('bad-code', 'Enter an invite code.');
  return enterLobby({ want: 'code', code: codeInLink(code) ?? code }, options);
}

function enterLobby<P extends Played>(
  wish: Wish,
  options: MatchOptions<P>,
): Promise<PrivateMatch<P>> {
  isFirst = false;
  const handle = new Handle(wish, options as MatchOptions, false);
  return new Promise((resolve, reject) => {
    const stop = handle.on('change', () => {
      if (handle.session) resolve(handle as unknown as PrivateMatch<P>);
      else if (handle.status !== 'closed') return;
      else reject(handle.error ?? new RoomError('closed', 'The search was cancelled.'));
      stop();
    });
  });
}
