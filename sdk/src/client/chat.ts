// A room's chat. `Chat` has the documentation, and `crates/room/src/wire/talk.rs` the format.

import type { Shapes } from '../runtime/shapes';
import type { Chat, ChatMessage } from '../talk/types';
import { RoomError } from './error';
import type { OpenRoom } from './room';

const MOST_KEPT = 100;

export interface OpenChat extends Chat {
  hear(message: Uint8Array): void;
}

export function openChat(
  room: OpenRoom,
  { chat: declared }: Shapes,
  on: Chat['on'],
  tell: (said: ChatMessage) => void,
): OpenChat {
  const chat = {
    ...declared,
    messages: [] as ChatMessage[],
    on,
    async send(text: string, { team = false } = {}): Promise<void> {
      if (declared.mode === 'off') throw new RoomError('not-allowed', 'This game has no chat.');
      await room.command('$chat', { text, team }).catch((error: RoomError) => {
        const [, code, message] = /^\[(.+?)] (.*)/.exec(error.message) ?? [];
        throw code ? new RoomError(code, message) : error;
      });
    },
    hear(message: Uint8Array): void {
      for (const line of new TextDecoder().decode(message.subarray(1)).split('\n')) {
        const [id, old, seat, name, sort, to, text] = line.split('\t');
        // The history comes again after a reconnect.
        if (chat.messages.some((known) => known.id === id)) continue;
        const said = { id, seat: +seat < 0 ? null : +seat, name, sort, to, text } as ChatMessage;
        chat.messages = [...chat.messages, said].slice(-MOST_KEPT);
        if (old === '0') tell(said);
      }
    },
  };
  return chat;
}
