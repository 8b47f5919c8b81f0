// A tab's last checkpoint, kept through a reload in case no other tab has the room.

import { keyFor } from '../client/tab';
import { fromBase64, toBase64 } from '../client/wasm';

/** `room` is the build and the secret. */
export function keepCheckpoint(folder: URL, room: string, checkpoint: Uint8Array): void {
  try {
    sessionStorage.setItem(keyFor(folder, 'checkpoint'), `${room} ${toBase64(checkpoint)}`);
  } catch {
    // Storage that is denied or full costs only that round.
  }
}

/** Once, so that no later tab goes back to it. */
export function takeCheckpoint(folder: URL, room: string): Uint8Array {
  try {
    const key = keyFor(folder, 'checkpoint');
    const [of, text] = sessionStorage.getItem(key)?.split(' ') ?? [];
    sessionStorage.removeItem(key);
    return fromBase64(of === room ? text : '');
  } catch {
    return new Uint8Array();
  }
}
