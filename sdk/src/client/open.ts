// `openRoom`: fetches a game's build from its server, and connects.

import type { AnyGame } from '../author/declarations';
import { KEY } from '../runtime/shapes';
import { encode } from '../runtime/values';
import { RoomError } from './error';
import { tokenFor } from './identity';
import { OpenRoom } from './room';
import type { OpenOptions, Room } from './types';
import { startEngine } from './wasm';
import type { Engine, GameModule } from './wasm';

/** Joins a room of the game. Resolves once its state is there; rejects with a `RoomError`. */
export async function openRoom<G extends AnyGame>(options: OpenOptions<G> = {}): Promise<Room<G>> {
  const folder = folderOf(new URL(options.url ?? location.href, location.href));
  const [game, engine] = await download(folder);
  const query = new URLSearchParams(location.search);
  const optionalText = (name: string, text: string | null | undefined): number[] =>
    text ? [1, ...encode({ ...KEY, name }, text)] : [0];
  const hello = [
    ...game.build.match(/../g)!.map((byte) => parseInt(byte, 16)),
    ...tokenFor(folder, game.dev),
    Number(options.watch ?? query.has('watch')),
    ...optionalText('room', options.room ?? query.get('room')),
    ...optionalText('name', options.name?.trim()),
    ...checkedOptions(game, options.options),
  ];
  const address = new URL('_tickroom/socket', folder);
  address.protocol = address.protocol.replace('http', 'ws');

  const room = new OpenRoom(game, engine, address, hello);
  Object.assign(globalThis, { tickroom: room });
  await new Promise<void>((resolve, reject) => {
    const stop = room.subscribe(() => {
      if (room.status === 'connecting') return;
      stop();
      if (room.status === 'closed')
        reject(room.reason ?? new RoomError('closed', 'The room was left.'));
      else resolve();
    });
  });
  return room as unknown as Room<G>;
}

/** The folder that a game's page is in, whether the address names the page or the folder. */
function folderOf(page: URL): URL {
  const namesFolder = !/(\/|\.html?)$/.test(page.pathname);
  return new URL(namesFolder ? `${page.pathname}/` : '.', page);
}

async function download(folder: URL): Promise<[GameModule, Engine]> {
  const script = new URL('_tickroom/game.js', folder).href;
  try {
    const [game, module] = await Promise.all([
      import(/* @vite-ignore */ /* webpackIgnore: true */ script) as Promise<GameModule>,
      WebAssembly.compileStreaming(fetch(new URL('_tickroom/replica.wasm', folder))),
    ]);
    return [game, await startEngine(module, game)];
  } catch (cause) {
    const message = `No game could be loaded from ${folder.href}. Is its server running, and does it allow this origin?`;
    throw new RoomError('unreachable', message, { cause });
  }
}

function checkedOptions({ shapes }: GameModule, options: unknown): number[] {
  try {
    return encode({ ...shapes.options, name: 'options' }, options ?? {});
  } catch (cause) {
    throw new RoomError('bad-options', (cause as Error).message, { cause });
  }
}
