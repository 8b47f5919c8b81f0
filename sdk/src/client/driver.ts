// Keeps a replica running in a page: its hello, its sockets, its timers and the tab's visibility.

import { readText } from '../runtime/values';
import type { Source } from '../runtime/values';
import { Connection } from './connection';
import type { Exchange, Sidecar } from './connection';
import { RoomError } from './error';
import type { OpenRoom } from './room';
import type { Site } from './site';
import { fromBase64 } from './wasm';
import type { Engine, GameModule } from './wasm';

/** The refusals that are about one room, so that another may still do. */
const TRY_ELSEWHERE = ['room-over', 'replaced', 'room-full', 'too-many-watchers'];

export interface Joining {
  readonly game: GameModule;
  readonly engine: Engine;
  readonly site: Site;
  readonly sidecar?: Sidecar;
  readonly exchange?: Exchange;
  /** Makes what keeps the room running, if no server does. */
  readonly drive?: (screen: Screen, room: OpenRoom) => Drives;
  /** One for each room to try, in order. */
  readonly hellos: readonly (() => number[])[];
  /** The device's token is dead. Later hellos must carry a new one. */
  readonly onSignedOut: () => void;
}

/** Who reads what the replica draws. */
export interface Screen {
  /** Must not call the engine before it has read the whole stream. */
  draw(stream: Source, now: number): void;
  /** The replica has let go of the controls, as the tab is hidden. */
  releaseControls(): void;
  close(reason: RoomError): void;
  /** What is drawn next has nothing to do with what was. */
  clear(): void;
  /** Tells the subscribers. */
  notify(): void;
  /** Takes a message of chat. */
  hear(message: Uint8Array): void;
}

/** What a room needs of a driver. */
export interface Drives extends Pick<Driver, 'start' | 'catchUp' | 'recover' | 'stop'> {
  readonly connection: Pick<Connection, 'reached' | 'authFailure' | 'send' | 'close'> &
    Partial<Pick<Connection, 'post'>>;
}

export class Driver {
  readonly connection: Connection;

  readonly #game: GameModule;
  readonly #engine: Engine;
  readonly #hellos: (() => number[])[];
  readonly #onSignedOut: () => void;
  readonly #screen: Screen;
  readonly #listeners = new AbortController();
  /** The page is in the back-forward cache, or on its way there. */
  #shelved = false;
  #renewed = false;
  #frameDrawn: unknown;
  #timer = 0;

  constructor(
    { game, engine, site, hellos, onSignedOut, sidecar, exchange }: Joining,
    screen: Screen,
  ) {
    this.#game = game;
    this.#engine = engine;
    this.#hellos = [...hellos];
    this.#onSignedOut = onSignedOut;
    this.#screen = screen;
    this.connection = new Connection(
      engine,
      site,
      { onNews: () => this.#update(), hear: screen.hear },
      sidecar,
      exchange,
    );
    this.#listeners.signal.addEventListener('abort', () => exchange?.stop());
  }

  start(): void {
    this.#join();
    const { signal } = this.#listeners;
    document.addEventListener('visibilitychange', () => this.#update(), { signal });
    addEventListener('pagehide', (event) => event.persisted && this.#shelve(true), { signal });
    addEventListener('pageshow', (event) => event.persisted && this.#shelve(false), { signal });
    const frame = (): void => {
      if (signal.aborted) return;
      requestAnimationFrame(frame);
      this.catchUp();
    };
    requestAnimationFrame(frame);
  }

  /** Draws this frame, whether the view's frame callback or this one's runs first. */
  catchUp(): void {
    const frame = document.timeline.currentTime;
    if (frame === this.#frameDrawn) return;
    this.#frameDrawn = frame;
    this.#update({ forFrame: true });
  }

  /** After a refusal. One of a first join may be mended by a new token, or by the next room. */
  recover({ code }: RoomError, isFirstJoin: boolean): boolean {
    let worthIt: boolean;
    if (code === 'signed-out') {
      this.#onSignedOut();
      worthIt = !this.#renewed;
      this.#renewed = true;
    } else {
      this.#hellos.shift();
      worthIt = this.#hellos.length > 0 && TRY_ELSEWHERE.includes(code);
    }
    worthIt &&= isFirstJoin;
    if (worthIt) this.#join();
    return worthIt;
  }

  stop(): void {
    this.#listeners.abort();
    clearTimeout(this.#timer);
    this.connection.close();
  }

  #join(): void {
    const engine = this.#engine;
    engine.giveBytes(fromBase64(this.#game.schema));
    engine.giveNumbers(this.#hellos[0]());
    if (engine.exports.open(performance.now()) === 1) return this.connection.open();
    const failure = engine.takeNumbers();
    this.#screen.close(new RoomError(readText(failure), readText(failure)));
  }

  /** A browser may keep a frozen page's socket open, and the others would see a player who is not. */
  #shelve(shelved: boolean): void {
    this.#shelved = shelved;
    if (shelved) this.connection.lose();
    else this.#update();
  }

  #update({ forFrame = false } = {}): void {
    const { signal } = this.#listeners;
    if (signal.aborted) return;
    const { exports } = this.#engine;
    const now = performance.now();
    const hidden = document.hidden || this.#shelved;
    if (hidden) this.#screen.releaseControls();
    exports.set_hidden(now, Number(hidden));
    const dueAt = exports.update(now, Number(forFrame));
    this.#screen.draw(this.#engine.takeNumbers(), now);
    if (signal.aborted) return;

    if (exports.should_reconnect(now)) this.connection.open();
    this.connection.send();
    // Input is sent as its tick ends, which is seldom on a frame.
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#update(), Math.ceil(dueAt - now));
  }
}
