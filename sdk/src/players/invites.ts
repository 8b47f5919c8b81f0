// Waits for invitations, with one request that is open while someone listens and the tab is shown.

import { backoffMs } from './http';
import type { Identity } from './identity';
import type { Invite } from './types';

/** The server answers within 25 s. */
const PATIENCE_MS = 35_000;

export class Invites {
  readonly #identity: Identity;
  readonly #listeners = new Set<(invite: Invite) => void>();
  readonly #heard = new Set<string>();
  #polling: AbortController | undefined;

  constructor(identity: Identity) {
    this.#identity = identity;
    // A browser opens few connections to one server, and hidden tabs would use them up.
    document.addEventListener('visibilitychange', () => this.#restart());
    let player: string | undefined;
    identity.onLearnt.add(({ id }) => {
      if (player !== undefined && player !== id) this.#restart();
      player = id;
    });
  }

  listen(listener: (invite: Invite) => void): () => void {
    this.#listeners.add(listener);
    if (!this.#polling) this.#restart();
    return () => {
      if (this.#listeners.delete(listener) && this.#listeners.size === 0) this.#restart();
    };
  }

  #restart(): void {
    this.#polling?.abort();
    this.#polling = undefined;
    if (this.#listeners.size === 0 || document.hidden) return;
    this.#polling = new AbortController();
    void this.#poll(this.#polling.signal);
  }

  async #poll(stopped: AbortSignal): Promise<void> {
    let after: number | undefined;
    for (let failures = 0; !stopped.aborted;) {
      try {
        const signal = AbortSignal.any([stopped, AbortSignal.timeout(PATIENCE_MS)]);
        const answer = await this.#identity.call<{ invites: Invite[] }>(
          'friends/invites',
          { after },
          signal,
        );
        failures = 0;
        for (const invite of answer.invites) {
          after = Math.max(after ?? 0, invite.id);
          this.#tell(invite);
        }
      } catch {
        await new Promise((resolve) => setTimeout(resolve, backoffMs(failures++)));
      }
    }
  }

  #tell(invite: Invite): void {
    if (this.#heard.has(tagOf(invite))) return;
    this.#heard.add(tagOf(invite));
    for (const listener of this.#listeners) queueMicrotask(() => listener(invite));
  }
}

export function tagOf({ id, from, room }: Invite): string {
  return `${id}:${from.id}:${room}`;
}
