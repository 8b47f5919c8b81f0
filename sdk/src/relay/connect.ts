// `connect`: opens a room of a game that has no rules.

import { compile, download } from '../client/build';
import { RoomError } from '../client/error';
import { enter } from '../client/open';
import type { Entry, Loaded } from '../client/open';
import type { OpenRoom } from '../client/room';
import { Channel } from './channel';
import { OpenRelay } from './room';
import type { ConnectOptions, RelayRoom, RelayTypes } from './types';

/** Joins a relay room. Resolves once all its state is there; rejects with a `RoomError`. */
export async function connect<T extends RelayTypes = {}>(
  options: ConnectOptions = {},
): Promise<RelayRoom<T>> {
  const load = async (folder: URL): Promise<Loaded> => {
    const loaded = await loadEither(folder);
    if (loaded.sidecar) return loaded;
    throw new RoomError('not-relay', 'This game has rules or kinds, so join it with `openRoom`.');
  };
  return (await enterEither(options, { load })).relay as unknown as RelayRoom<T>;
}

/** What a room of the game runs on, whichever sort it is. */
export async function loadEither(folder: URL): Promise<Loaded> {
  const loaded = await download(folder);
  const { relay, tickRate } = loaded.game.shapes;
  if (!relay) return loaded;
  try {
    const module = await compile(new URL('_tickroom/relay.wasm', folder));
    const instance = await WebAssembly.instantiate(module);
    return { ...loaded, sidecar: new Channel(instance, tickRate) };
  } catch (cause) {
    throw new RoomError('unreachable', 'The server cannot be reached.', { cause });
  }
}

export async function enterEither(
  options: ConnectOptions,
  entry: Entry & Required<Pick<Entry, 'load'>>,
): Promise<{ room: OpenRoom; relay?: OpenRelay }> {
  // It stays unset if the room is a replay.
  let loaded = undefined as Loaded | undefined;
  const load = async (folder: URL): Promise<Loaded> => (loaded = await entry.load(folder));
  const room = await enter(options, { ...entry, load });
  if (!loaded?.sidecar) return { room };
  const { discrete = [], angles = [] } = options;
  const coding = { ...loaded.game.shapes.relay!, discrete, angles };
  const relay = new OpenRelay(room, loaded.sidecar as Channel, coding);
  await relay.ready;
  Object.assign(globalThis, { tickroom: relay });
  return { room, relay };
}
