// What one game's runs, boards and elements share in a page.

import type { RoomError } from '../client/error';
import { Overlay } from '../client/overlay';
import type { Site } from '../client/site';
import { post } from '../players/http';
import type { Identity } from '../players/identity';
import type { Parts } from '../players/index';
import { Outbox } from './outbox';
import type { Soloist } from './soloist';
import { textsOf } from './ui/texts';

const NOTICE_MS = 5000;

/** `run`: the current one has changed. `leaving`: it is about to be replaced. `scores`: a board may have. */
type Topic = 'run' | 'leaving' | 'scores';

interface Account {
  readonly identity: Identity;
  readonly outbox: Outbox;
}

export class Venue {
  readonly site: Site;
  /** The solo room that was opened last. */
  soloist: Soloist | undefined;
  /** Whether the page leaves notices to the SDK. */
  hasOverlay = true;
  /** How many elements are there to tell of the current run, and how many replays cover the page. */
  signs = 0;
  curtains = 0;
  /** Whether the server has a page for the game, as it last said. */
  isHosted = true;

  readonly #players: () => Promise<Parts>;
  readonly #events = new EventTarget();
  readonly #overlay = new Overlay('', () => {});
  #account: Promise<Account> | undefined;
  #timer = 0;

  constructor(site: Site, players: () => Promise<Parts>) {
    this.site = site;
    this.#players = players;
  }

  /** The first call also sends what earlier pages have left unsent. */
  account(): Promise<Account> {
    this.#account ??= this.#players().then(
      ({ identity }) => ({ identity, outbox: new Outbox(identity, this) }),
      (error) => {
        this.#account = undefined;
        throw error;
      },
    );
    return this.#account;
  }

  /** `path` is below `_tickroom/`. With no body it is a GET. */
  async call<T>(path: string, body: object | null): Promise<T> {
    return (await this.account()).identity.call(`../${path}`, body);
  }

  /** The same for what needs no player. */
  read<T>(path: string): Promise<T> {
    return post(this.site, { token: '', jwt: null }, `../${path}`, null);
  }

  /** The server's page leads to the build that the replay was made on. Without one, this page must do. */
  linkTo(replay: string, { seat = 0, hosted = this.isHosted } = {}): string {
    const link = new URL(`?replay=${replay}`, hosted ? this.site.folder : location.href);
    if (seat > 0) link.searchParams.set('follow', String(seat));
    return link.href;
  }

  error(code: string, message: string, cause?: unknown): RoomError {
    return new this.site.RoomError(code, message, { cause });
  }

  explain({ code, message }: RoomError): string {
    return textsOf(this.site).messages[code] ?? message;
  }

  notice(title: string): void {
    if (!this.hasOverlay || !title) return;
    this.#overlay.show({ form: 'warning', title });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#overlay.show(undefined), NOTICE_MS);
  }

  on(topic: Topic, listener: () => void, signal: AbortSignal): void {
    this.#events.addEventListener(topic, listener, { signal });
  }

  /** The listeners have run when it returns. */
  emit(topic: Topic): void {
    this.#events.dispatchEvent(new Event(topic));
  }
}
