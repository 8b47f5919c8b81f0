// `openRoom`: fetches a game's build from its server, and connects.

import type { AnyGame } from '../author/declarations';
import { download } from './build';
import { RoomError } from './error';
import { helloFor } from './hello';
import { renewToken, tokenFor } from './identity';
import { Reloads } from './reloads';
import { OpenRoom } from './room';
import { siteFor } from './site';
import type { OpenOptions, Room } from './types';
import { Visit } from './visit';

/** Joins a room of the game. Resolves once its state is there; rejects with a `RoomError`. */
export async function openRoom<G extends AnyGame>(options: OpenOptions<G> = {}): Promise<Room<G>> {
  const site = siteFor(options);
  const { folder } = site;
  const query = new URLSearchParams(location.search);
  const watch = options.watch ?? query.has('watch');
  const named = options.room ?? query.get('room');
  const reloads = new Reloads(folder);
  const visit = new Visit(folder, reloads, options);
  try {
    const [game, engine] = await download(folder);
    const visitor = {
      token: tokenFor(folder, game.dev),
      watch,
      name: options.name,
      options: options.options,
    };
    const destinations = named ? [{ room: named }] : reloads.destinations(watch);
    const hellos = destinations.map((destination) => () => helloFor(game, visitor, destination));
    const onSignedOut = (): void => {
      visitor.token = renewToken(folder, game.dev, visitor.token);
      site.onSignedOut?.();
    };

    const room = new OpenRoom({ game, engine, site, hellos, onSignedOut, page: visit });
    site.room = room;
    Object.assign(globalThis, { tickroom: room });
    await visit.follow(room, game);
    return room as unknown as Room<G>;
  } catch (thrown) {
    const error = thrown ?? new RoomError('closed', 'The room was left.');
    visit.fail(error instanceof RoomError ? error : unexpected(error));
    throw error;
  }
}

/** Such as a browser's refusal to open a plain socket from a secure page. */
function unexpected(cause: unknown): RoomError {
  return new RoomError('unreachable', String(cause), { cause });
}
