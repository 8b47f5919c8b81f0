// What a page says to join a room, as `read_hello` in `crates/web/src/replica.rs` takes it.

import { KEY } from '../runtime/shapes';
import { encode } from '../runtime/values';
import { RoomError } from './error';
import { fromBase64, fromHex } from './wasm';
import type { GameModule } from './wasm';

export interface Visitor {
  /** In base64. */
  readonly token: string;
  readonly watch: boolean;
  readonly name: string | undefined;
  readonly options: unknown;
}

export interface Destination {
  /** Without it, the server chooses: the room in which the player has a seat, if there is one. */
  readonly room?: string;
  /** Be refused, rather than open the room or take over a seat in it. */
  readonly gently?: boolean;
}

export function helloFor(game: GameModule, visitor: Visitor, to: Destination): number[] {
  return [
    ...fromHex(game.build),
    ...fromBase64(visitor.token),
    Number(visitor.watch),
    Number(to.gently ?? false),
    ...optionalText('room', to.room),
    ...optionalText('name', visitor.name?.trim()),
    ...checkedOptions(game, visitor.options),
  ];
}

function optionalText(name: string, text: string | undefined): number[] {
  return text ? [1, ...encode({ ...KEY, name }, text)] : [0];
}

function checkedOptions({ shapes }: GameModule, options: unknown): number[] {
  try {
    return encode({ ...shapes.options, name: 'options' }, options ?? {});
  } catch (cause) {
    throw new RoomError('bad-options', (cause as Error).message, { cause });
  }
}
