// Who this page's calls are made as, and what the device remembers of that for when it is offline.
//
// A login is a way to be someone: the device's token, or one user of the site. The server says which
// player a login is, and the device notes that, so that data can be filed by player with no network.

import type { Site } from '../client/site';
import { backoffMs, codeOf, isPassing, post } from './http';
import type { Credentials } from './http';
import { Store } from './store';
import type { Me } from './types';

export const DEVICE = 'device';

export interface Caller extends Credentials {
  readonly login: string;
}

interface Note {
  readonly me: Me;
  /** The start of the token that it was true of. */
  readonly token: string;
}

export class Identity {
  readonly site: Site;
  readonly store: Store;
  /** Told each time that the server says who a login is. */
  readonly onLearnt = new Set<(me: Me, login: string) => void>();

  readonly #perTab: boolean;
  readonly #subscribers = new Set<(me: Me) => void>();
  #me: Me | undefined;
  /** The last caller, and the server's answer about them. */
  #caller: Caller | undefined;
  #asked: { readonly about: string; readonly me: Promise<Me> } | undefined;
  #retry = 0;

  constructor(site: Site, perTab: boolean) {
    this.site = site;
    this.#perTab = perTab;
    this.store = new Store(site.folder, perTab);
    this.store.watch('login:', () => this.#heard());
    addEventListener('online', () => this.#heard());
    site.onSignedOut = () => this.#heard();
  }

  /** Calls `auth` afresh. */
  async caller(): Promise<Caller> {
    const jwt = await this.site.jwt();
    const token = this.site.tokenFor(this.site.folder, this.#perTab);
    return (this.#caller = { token, jwt, login: jwt ? loginOf(jwt) : DEVICE });
  }

  /**
   * Whose data the page is using, with no request: a player's id, or the login if the server has
   * never said. An `auth` that needs the network fails offline, and leaves the page whose it was.
   */
  async owner(): Promise<string> {
    const caller = await this.caller().catch((error) => this.#caller ?? Promise.reject(error));
    return this.#noted(caller)?.id ?? caller.login;
  }

  /** Asks the server once for each login. */
  async identify(): Promise<[Caller, Me]> {
    for (let renewed = false; ; renewed = true) {
      const caller = await this.caller();
      const about = caller.token + caller.login;
      const isKnown = this.#asked?.about === about;
      if (!isKnown) {
        const answer = post<Me>(this.site, caller, 'me', {});
        this.#asked = { about, me: answer.then((me) => this.learn(caller, me)) };
      }
      const asked = this.#asked!;
      try {
        const me = await asked.me;
        // Each request has a JWT of its own.
        const next = isKnown ? caller : await this.caller();
        return [next.token + next.login === about ? next : caller, me];
      } catch (error) {
        if (this.#asked === asked) this.#asked = undefined;
        if (renewed || codeOf(error) !== 'signed-out') throw error;
        this.forget(caller);
      }
    }
  }

  async refresh(): Promise<Me> {
    this.#asked = undefined;
    return (await this.identify())[1];
  }

  /** The server's word if it can be had, and else the device's. */
  async get(): Promise<Me> {
    try {
      return await this.refresh();
    } catch (error) {
      const noted = isPassing(error) && this.#caller && this.#noted(this.#caller);
      if (!noted) throw error;
      this.#announce(noted);
      return noted;
    }
  }

  async call<T>(name: string, body: object | null = {}, signal?: AbortSignal): Promise<T> {
    const [caller] = await this.identify();
    return this.callAs(caller, name, body, signal);
  }

  /** A call that is only for the player of this id. */
  async callFor<T>(id: string, name: string, body: object): Promise<T> {
    const [caller, me] = await this.identify();
    if (me.id !== id) throw new this.site.RoomError('signed-out', 'Someone else is playing now.');
    return this.callAs(caller, name, body);
  }

  /** A call that finds the device signed out fails: it was not meant for the guest who comes next. */
  async callAs<T>(
    caller: Caller,
    name: string,
    body: object | null,
    signal?: AbortSignal,
  ): Promise<T> {
    try {
      return await post<T>(this.site, caller, name, body, signal);
    } catch (error) {
      if (codeOf(error) === 'signed-out') {
        this.forget(caller);
        this.#heard();
      }
      throw error;
    }
  }

  /** Makes a call that answers with the player. */
  async change(name: string, body: object): Promise<Me> {
    const [caller] = await this.identify();
    return this.learn(caller, await this.callAs<Me>(caller, name, body));
  }

  learn(caller: Caller, me: Me): Me {
    const { login, token } = caller;
    const noted = (of: string): string | undefined => this.store.get<Note>(`login:${of}`)?.me?.id;
    // A guest who has been merged, or a player who has been signed out, leaves no copies behind.
    if (noted(login) !== me.id) this.#drop(login);
    if (me.merge && noted(DEVICE) === me.merge.guest) this.#drop(DEVICE);
    this.store.set(`login:${login}`, { me, token: token.slice(0, 6) } satisfies Note);
    for (const listener of this.onLearnt) listener(me, login);
    // A slow answer about an earlier login must not replace the present one.
    if (login === this.#caller?.login && token === this.#caller.token) {
      this.#asked = { about: token + login, me: Promise.resolve(me) };
      this.#announce(me);
    }
    return me;
  }

  /** The caller's token is dead. Their unsent writes stay, in case they sign in again. */
  forget(caller: Caller): void {
    if (this.#noted(caller)) this.#drop(caller.login);
    this.site.renewToken(this.site.folder, this.#perTab, caller.token);
  }

  subscribe(listener: (me: Me) => void): () => void {
    const me = this.#me;
    this.#subscribers.add(listener);
    if (me) queueMicrotask(() => this.#subscribers.has(listener) && listener(me));
    else this.update();
    return () => void this.#subscribers.delete(listener);
  }

  /** Finds out who the player is now, for the subscribers, however long that takes. */
  update(failures = 0): void {
    clearTimeout(this.#retry);
    if (this.#subscribers.size === 0) return;
    this.get().catch((error) => {
      if (!isPassing(error)) return console.error(error);
      this.#retry = setTimeout(() => this.update(failures + 1), backoffMs(failures));
    });
  }

  #drop(login: string): void {
    const id = this.store.get<Note>(`login:${login}`)?.me?.id;
    if (id) this.store.clear(`cache:${id}:`);
    this.store.remove(`login:${login}`);
  }

  #heard(): void {
    this.#asked = undefined;
    this.update();
  }

  #noted({ login, token }: Caller): Me | undefined {
    const note = this.store.get<Note>(`login:${login}`);
    return note && (login !== DEVICE || token.startsWith(note.token)) ? note.me : undefined;
  }

  #announce(me: Me): void {
    if (JSON.stringify(me) === JSON.stringify(this.#me)) return;
    this.#me = me;
    for (const listener of this.#subscribers) queueMicrotask(() => listener(me));
  }
}

/** Only for filing data on this device. The server is what checks a JWT. */
function loginOf(jwt: string): string {
  try {
    const payload = jwt.split('.')[1].replaceAll('-', '+').replaceAll('_', '/');
    const { iss, sub } = JSON.parse(atob(payload));
    return JSON.stringify([iss, sub]);
  } catch {
    return 'unreadable';
  }
}
