// What a view has in place of the code that is fetched on demand: `player`, `saves`, `friends`,
// `boards`, `replays` and the ready elements. Each fetches the real one when it is first used.

import type { Parts } from '../players/index';
import type { Friends, Player, Saves } from '../players/types';
import type { Replayer } from '../replays/index';
import type { Boards, Replays } from '../replays/types';
import { RoomError } from './error';
import { siteFor } from './site';

type Methods = Record<string, (...args: unknown[]) => unknown>;

function unreachable(cause: unknown): never {
  throw new RoomError('unreachable', 'The server cannot be reached.', { cause });
}

export async function load(): Promise<Parts> {
  return (await import('../players/index').catch(unreachable)).partsFor(siteFor());
}

export async function loadReplays(): Promise<Replayer> {
  return (await import('../replays/index').catch(unreachable)).replayerFor(siteFor(), load);
}

/** `calls` give a promise, and `listens` a function that stops listening. */
function standIn<T>(real: () => Promise<T>, calls: string, listens = ''): T {
  const methods: Methods = {};
  for (const name of `${calls} ${listens}`.trim().split(' ')) {
    methods[name] = (...args) => {
      const result = real().then((part) => (part as Methods)[name](...args));
      if (!listens.split(' ').includes(name)) return result;
      return () => void result.then((stop) => (stop as () => void)());
    };
  }
  return methods as T;
}

/** Who is playing: their name, account and records. */
export const player = /* @__PURE__ */ standIn<Player>(
  async () => (await load()).player,
  'get rename records canAddPasskey addPasskey signIn passkeys removePasskey sessions revoke signOut export delete keepProgress',
  'subscribe',
);

/** The player's saved data and stats for this game, on every device. */
export const saves = /* @__PURE__ */ standIn<Saves>(
  async () => (await load()).saves,
  'get set remove list add max min stats flush conflicts',
  'onConflict onRefused',
);

/** The player's friends in this game. */
export const friends = /* @__PURE__ */ standIn<Friends>(
  async () => (await load()).friends,
  'link peek add remove list invite acceptLink show',
  'onInvite showInvites',
);

/** The game's leaderboards. */
export const boards = /* @__PURE__ */ standIn<Boards>(
  async () => (await loadReplays()).boards,
  'top around rank ticket submit',
);

/** The replays that the server keeps. */
export const replays = /* @__PURE__ */ standIn<Replays>(
  async () => (await loadReplays()).replays,
  'get ofRoom log play',
);

for (const name of ['board', 'sign', 'chat', 'roster', 'votes', 'asks'] as const) {
  // There are no elements where a server renders the page, and two clients may share one.
  if (!globalThis.customElements || customElements.get(`tickroom-${name}`)) break;
  customElements.define(
    `tickroom-${name}`,
    class extends HTMLElement {
      #life?: AbortController;

      connectedCallback(): void {
        const { signal } = (this.#life = new AbortController());
        if (name === 'board' || name === 'sign')
          void loadReplays().then((real) => signal.aborted || real.elements[name](this, signal));
        else void import('../talk/index').then((real) => real.show(name, this, signal, siteFor));
      }

      disconnectedCallback(): void {
        this.#life?.abort();
      }
    },
  );
}
