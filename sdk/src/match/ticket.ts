// One place in the queue: a socket, opened again whenever it is lost. `docs/wire.md` has its messages.

import { RoomError } from '../client/error';
import { renewToken, tokenFor } from '../client/identity';
import type { Site } from '../client/site';
import type { GameModule } from '../client/wasm';

/** The server says something every 5 s. */
const SILENCE_MS = 16_000;
const FIRST_ATTEMPTS = 4;
const LONGEST_WAIT_MS = 2000;

export interface Word {
  readonly rating?: number | null;
  readonly position?: number | null;
  readonly waitingFor?: 'server' | 'party' | 'players' | 'fairMatch';
  readonly needed?: number;
  readonly room?: string;
}

interface Failure {
  readonly error?: string;
  readonly message: string;
  readonly temporary: boolean;
}

export interface Holder {
  /** What to ask for, on each new socket. */
  wish(): object;
  hear(word: Word): void;
  fail(error: RoomError): void;
}

export class Ticket {
  readonly #site: Site;
  readonly #game: GameModule;
  readonly #holder: Holder;
  #attempt = new AbortController();
  #timer = 0;
  #failures = 0;
  #wasTaken = false;

  constructor(site: Site, game: GameModule, holder: Holder) {
    [this.#site, this.#game, this.#holder] = [site, game, holder];
    void this.#open();
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#attempt.abort();
  }

  async #open(): Promise<void> {
    const { signal } = (this.#attempt = new AbortController());
    const { folder } = this.#site;
    try {
      const auth = await this.#site.jwt();
      if (signal.aborted) return;
      const socket = new WebSocket(this.#site.addressOf('queue'));
      const say = (message: object): void =>
        socket.send(new TextEncoder().encode(JSON.stringify(message)));
      const token = tokenFor(folder, this.#game.dev);
      const greet = (): void =>
        [{ build: this.#game.build, token, auth }, this.#holder.wish()].forEach(say);
      const onMessage = ({ data }: MessageEvent): void => {
        // A socket that is over one of the server's caps is refused as a room's would be.
        if (typeof data !== 'string') return;
        const word: Word & Failure = JSON.parse(data);
        if (word.error) return this.#refused(word, token);
        this.#expectWord();
        if (data === '{}') return say({});
        if (!('rating' in word)) [this.#failures, this.#wasTaken] = [0, true];
        this.#holder.hear(word);
      };
      socket.addEventListener('open', greet, { signal });
      socket.addEventListener('message', onMessage, { signal });
      socket.addEventListener('close', () => this.#retry(), { signal });
      signal.addEventListener('abort', () => socket.close());
      this.#expectWord();
    } catch (error) {
      if (!signal.aborted) this.#retry(error instanceof RoomError ? error : undefined);
    }
  }

  #expectWord(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#retry(), SILENCE_MS);
  }

  #refused({ error, message, temporary }: Failure, token: string): void {
    const reason = new RoomError(error!, message);
    const isDead = error === 'signed-out' && !this.#wasTaken;
    if (isDead) {
      renewToken(this.#site.folder, this.#game.dev, token);
      this.#site.onSignedOut?.();
    }
    if (temporary || isDead) return this.#retry(reason);
    this.close();
    this.#holder.fail(reason);
  }

  #retry(reason = new RoomError('unreachable', 'The server did not accept the connection.')): void {
    this.close();
    if (++this.#failures >= FIRST_ATTEMPTS && !this.#wasTaken) return this.#holder.fail(reason);
    const wait = Math.min(100 * 2 ** this.#failures, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
    this.#timer = setTimeout(() => void this.#open(), wait);
    this.#holder.hear({ waitingFor: 'server' });
  }
}
