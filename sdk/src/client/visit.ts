// One call of `openRoom` as the page lives through it: what the overlay shows, and when to reload.

import { isOutdated } from './build';
import type { RoomError } from './error';
import { load } from './lazy';
import { ENGLISH, asksForAccount, asksForReload, isDeadLink, noticeFor } from './notices';
import type { Notice, OverlayTexts, Situation } from './notices';
import { Overlay } from './overlay';
import { goToGame } from './site';
import { devScriptReloads } from './reloads';
import type { Reloads } from './reloads';
import type { OpenRoom } from './room';
import type { OpenOptions } from './types';
import type { GameModule } from './wasm';

/** Long enough to read why the match has ended. */
const REMATCH_MS = 3000;
/** A page that is still here this long after its reload has been kept, as by `beforeunload`. */
const RELOAD_MS = 15_000;
const ANNOUNCEMENT_MS = 12_000;

type Settings = Pick<OpenOptions, 'overlay' | 'reload'>;

/** The visits that have ended. Their notices give way to the next one's. */
const ended = new Set<Visit>();

export class Visit {
  readonly #folder: URL;
  readonly #reloads: Reloads;
  readonly #reloadsItself: boolean;
  readonly #expected: readonly string[];
  readonly #texts: OverlayTexts;
  readonly #overlay: Overlay | undefined;
  readonly #listeners = new AbortController();
  #situation: Situation = { is: 'connecting' };
  /** The room that was entered, and whether it is over. */
  #room: string | undefined;
  #over = false;
  /** The owner's, for as long as it is shown. */
  #announcement: Notice | undefined;

  constructor(
    folder: URL,
    reloads: Reloads,
    { overlay = true, reload = true }: Settings,
    expected: readonly string[] = [],
  ) {
    for (const visit of ended) visit.#finish();
    this.#folder = folder;
    this.#expected = expected;
    this.#reloads = reloads;
    this.#reloadsItself = reload;
    this.#texts = { ...ENGLISH, ...(typeof overlay === 'object' ? overlay : {}) };
    if (overlay) this.#overlay = new Overlay(this.#texts.dismiss, () => void this.#act());
    const { signal } = this.#listeners;
    document.addEventListener('visibilitychange', () => this.#show(this.#situation), { signal });
    this.#show(this.#situation);
  }

  /** Resolves once the room has its first state. Neither happens to a page that reloads first. */
  follow(room: OpenRoom, game: GameModule): Promise<void> {
    room.chat.on(async ({ sort, text }) => {
      if (sort !== 'announcement') return;
      const notice = (this.#announcement = { form: 'warning', title: text });
      this.#show(this.#situation);
      await delay(ANNOUNCEMENT_MS);
      if (this.#announcement === notice) this.#announcement = undefined;
      this.#show(this.#situation);
    });
    return new Promise((resolve, reject) => {
      const stop = room.subscribe(() => {
        const { status, reason } = room;
        if (status === 'closed') {
          stop();
          this.close(game, reason).then(() => reject(reason), reject);
        } else if (status !== 'connecting') {
          if (this.#room === undefined) this.#reloads.entered((this.#room = room.id));
          if (reason) this.#show({ is: 'reconnecting', reason });
          else this.#show({ is: room.showsUnsavedResults ? 'unsaved' : 'fine' });
          resolve();
        }
      });
    });
  }

  fail(reason: RoomError): void {
    if (this.#hasFinished || this.#expected.includes(reason.code)) return this.#finish();
    ended.add(this);
    this.#show({ is: this.#room === undefined ? 'notJoined' : 'closed', reason });
  }

  leave(): void {
    if (!this.#hasFinished) this.#reloads.left();
    this.#finish();
  }

  rejoin(): void {
    if (this.#over && this.#room !== undefined) this.#reloads.planRematch(this.#room);
    void this.#reloads.reload();
  }

  /** What a card's button does. */
  async #act(): Promise<void> {
    const situation = this.#situation;
    const reason = 'reason' in situation ? situation.reason : undefined;
    if (reason && isDeadLink(reason)) return goToGame();
    if (reason && asksForAccount(reason)) {
      const me = await (await load()).player.keepProgress({ toJoin: true });
      if (!me?.account) return;
    }
    this.rejoin();
  }

  /** Says why play has ended, or reloads if that will mend it. */
  async close(game: GameModule, reason: RoomError | null): Promise<void> {
    if (reason === null || this.#hasFinished) return;
    this.#over = reason.code === 'room-over';
    if (asksForReload(reason) && this.#reloads.refused(game.build) && this.#reloadsItself) {
      this.#show({ is: 'updating' });
      if (!devScriptReloads()) await this.#reloads.reload();
      await delay(RELOAD_MS);
    }
    this.fail(reason);
    if (this.#over && this.#room !== undefined && this.#reloadsItself && !devScriptReloads()) {
      await this.#rematchIfUpdated(game);
    }
  }

  /** The players of a match that a deploy has ended did not mean to stop. */
  async #rematchIfUpdated(game: GameModule): Promise<void> {
    if (!(await isOutdated(this.#folder, game))) return;
    this.#show({ is: 'rematching' });
    await delay(REMATCH_MS);
    if (!this.#hasFinished) this.rejoin();
  }

  #show(situation: Situation): void {
    if (this.#hasFinished) return;
    this.#situation = situation;
    const notice = noticeFor(situation, this.#texts) ?? this.#announcement;
    // A hidden tab starts to reconnect only when it is shown, and that is when a blip begins.
    this.#overlay?.show(document.hidden && notice?.form === 'busy' ? undefined : notice);
  }

  get #hasFinished(): boolean {
    return this.#listeners.signal.aborted;
  }

  #finish(): void {
    this.#announcement = undefined;
    this.#show({ is: 'fine' });
    this.#listeners.abort();
    ended.delete(this);
  }
}

function delay(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
