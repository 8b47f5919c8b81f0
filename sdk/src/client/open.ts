// `openRoom`: fetches a game's build from its server, and connects.

import type { AnyGame } from '../author/declarations';
import { download } from './build';
import type { Sidecar } from './connection';
import { RoomError } from './error';
import { helloFor } from './hello';
import { renewToken, tokenFor } from './identity';
import { Reloads } from './reloads';
import { OpenRoom } from './room';
import { siteFor } from './site';
import type { OpenOptions, Room } from './types';
import { Visit } from './visit';
import type { Engine, GameModule } from './wasm';

/** What one room runs on. */
export interface Loaded {
  readonly game: GameModule;
  readonly engine: Engine;
  readonly sidecar?: Sidecar;
}

/** How relay rooms and matchmaking open a room differently. */
export interface Entry {
  readonly load?: (folder: URL) => Promise<Loaded>;
  /** Leaves the room, however far the join has got. */
  readonly signal?: AbortSignal;
  /** The codes of the endings that the caller deals with, and that get no notice. */
  readonly expected?: readonly string[];
}

/** Joins a room of the game. Resolves once its state is there; rejects with a `RoomError`. */
export async function openRoom<G extends AnyGame>(options: OpenOptions<G> = {}): Promise<Room<G>> {
  return (await enter(options as OpenOptions, {})) as unknown as Room<G>;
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
    const loaded = await (entry.load ?? download)(folder);
    const { game } = loaded;
    if (entry.signal?.aborted) {
      visit.leave();
      throw left();
    }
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

    const room = new OpenRoom({ ...loaded, site, hellos, onSignedOut, page: visit });
    entry.signal?.addEventListener('abort', () => room.leave());
    site.room = room;
    Object.assign(globalThis, { tickroom: room });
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
