// Proving to another page that this one has the link, and having it prove the same.
//
// Each end knocks with a fresh nonce. The keys come from the secret, both names and both nonces, so
// a hello that opens was sealed for this connection by someone with the secret. Until one does, the
// channel that is already there stays, and so a forged or replayed knock breaks nothing.

import { Channel, SEALED } from './channel';
import type { Ends } from './channel';
import { concat, randomBytes, toHex } from './secret';
import type { Bytes, End, Keys } from './secret';

const KNOCK = 0;
const NONCE_BYTES = 16;
const HELLO = 0;

export interface Parties {
  readonly keys: Keys;
  /** The names of this page and of the other. */
  readonly me: string;
  readonly them: string;
  readonly hello: string;
}

export interface Listener extends Ends {
  /** `channel` has been replaced, by one that knows nothing of what the last one carried. */
  greet(hello: string): void;
}

export class Handshake {
  channel: Channel | undefined;

  readonly #parties: Parties;
  readonly #listener: Listener;
  #trial: { mine: End; channel?: Channel } | undefined;

  constructor(parties: Parties, listener: Listener) {
    [this.#parties, this.#listener] = [parties, listener];
  }

  knock(): void {
    this.#listener.transmit(concat([KNOCK], this.#startTrial().mine.nonce));
  }

  async receive(frame: Bytes): Promise<void> {
    if (frame[0] === KNOCK && frame.length > NONCE_BYTES) return this.#answer(frame);
    const trial = this.#trial?.channel;
    if (frame[0] === SEALED && !(await this.channel?.open(frame))) await trial?.open(frame);
  }

  #startTrial(): { mine: End; channel?: Channel } {
    return (this.#trial = { mine: { name: this.#parties.me, nonce: randomBytes(NONCE_BYTES) } });
  }

  /** A knock that answers one of ours repeats its nonce. */
  #answer(frame: Bytes): void {
    const [nonce, echo] = [frame.slice(1, 1 + NONCE_BYTES), frame.subarray(1 + NONCE_BYTES)];
    const waiting = this.#trial?.channel ? undefined : this.#trial;
    if (echo.length > 0 && (!waiting || toHex(echo) !== toHex(waiting.mine.nonce))) return;
    const [trial, listener] = [waiting ?? this.#startTrial(), this.#listener];
    const { keys, them, hello } = this.#parties;
    if (echo.length === 0) listener.transmit(concat([KNOCK], trial.mine.nonce, nonce));

    const channel = new Channel(
      keys,
      trial.mine,
      { name: them, nonce },
      {
        transmit: (sealed) => listener.transmit(sealed),
        receive: (sort, message) => {
          if (sort === HELLO && this.#trial === trial) {
            [this.channel, this.#trial] = [channel, undefined];
            listener.greet(new TextDecoder().decode(message));
          } else if (this.channel === channel) {
            listener.receive(sort, message);
          }
        },
      },
    );
    trial.channel = channel;
    channel.send(HELLO, new TextEncoder().encode(hello));
  }
}
