// `openRoom`: fetches a game's build from its server, and connects.

import type { AnyGame } from '../author/declarations';
import type { SoloOptions, SoloRoom } from '../replays/types';
import { download } from './build';
import type { Joining } from './driver';
import { RoomError } from './error';
import { helloFor } from './hello';
import { renewToken, tokenFor } from './identity';
import { loadReplays } from './lazy';
import { Reloads } from './reloads';
import { OpenRoom } from './room';
import { siteFor } from './site';
import type { OpenOptions, Room } from './types';
import { Visit } from './visit';

/** What one room runs on. */
export type Loaded = Pick<Joining, 'game' | 'engine' | 'sidecar' | 'exchange' | 'drive'>;

/** How relay rooms and matchmaking open a room differently. */
export interface Entry {
  readonly load?: (folder: URL) => Promise<Loaded>;
  /** Leaves the room, however far the join has got. */
  readonly signal?: AbortSignal;
  /** The codes of the endings that the caller deals with, and that get no notice. */
  readonly expected?: readonly string[];
}

/** Starts a solo run, whose rules run in this page. Rejects with a `RoomError`. */
export function openRoom<G extends AnyGame>(options: SoloOptions<G>): Promise<SoloRoom<G>>;
/** Joins a room of the game. Resolves once its state is there; rejects with a `RoomError`. */
export function openRoom<G extends AnyGame>(options?: OpenOptions<G>): Promise<Room<G>>;
export function openRoom<G extends AnyGame>(options: OpenOptions<G> = {}): Promise<unknown> {
  return enter(options as OpenOptions, {});
}

export async function enter(options: OpenOptions, entry: Entry): Promise<OpenRoom> {
  const site = siteFor(options);
  const { folder } = site;
  const query = new URLSearchParams(location.search);
  const watch = options.watch ?? query.has('watch');
  const named = options.room ?? query.get('room');
  const reloads = new Reloads(folder);
  const visit = new Visit(folder, reloads, options, entry.expected);
  try {
    const replay = options.replay ?? query.get('replay');
    const staged = (replay || options.solo) && (await (await loadReplays()).stage(options, replay));
    if (staged && 'room' in staged) {
      visit.leave();
      return (site.room = staged.room);
    }
    const loaded = staged || (await (entry.load ?? download)(folder));
    const { game } = loaded;
    if (entry.signal?.aborted) {
      visit.leave();
      throw left();
    }
    const visitor = {
      token: tokenFor(folder, game.dev || 'exchange' in loaded),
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

    const room = new OpenRoom({ ...loaded, site, hellos, onSignedOut, page: visit });
    entry.signal?.addEventListener('abort', () => room.leave());
    site.room = room;
    Object.assign(globalThis, { tickroom: room });
    dispatchEvent(new Event('tickroom-room'));
    await visit.follow(room, game);
    return room;
  } catch (thrown) {
    const error = thrown ?? left();
    visit.fail(error instanceof RoomError ? error : unexpected(error));
    throw error;
  }
}

function left(): RoomError {
  return new RoomError('closed', 'The room was left.');
}

/** Such as a browser's refusal to open a plain socket from a secure page. */
function unexpected(cause: unknown): RoomError {
  return new RoomError('unreachable', String(cause), { cause });
}
