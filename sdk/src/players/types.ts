// What a view sees of `player`, `saves` and `friends`. Times are milliseconds since 1970.

import type { RoomError } from '../client/error';

export interface Me {
  readonly id: string;
  readonly name: string;
  /** `null` for a guest, and `'site'` for a player whom `auth` has signed in. */
  readonly account: 'passkey' | 'site' | null;
  /** How many keys a merge has left for `saves.onConflict`. */
  readonly conflicts: number;
  /** What happened to this device's guest, if they have signed in to this account. */
  readonly merge: Merge | null;
}

export interface Merge {
  /** The guest's id. */
  readonly guest: string;
  /** The keys that only the guest had. */
  readonly moved: readonly string[];
  /** The keys that a rule combined, or took from the guest. */
  readonly merged: readonly string[];
  /** The keys that kept the account's value. */
  readonly kept: readonly string[];
  /** The keys that no rule settled. */
  readonly conflicts: readonly string[];
  /** The names of the guest's stats. */
  readonly stats: readonly string[];
  /** How many of the guest's rounds were added. */
  readonly records: number;
}

export interface Records {
  readonly rounds: number;
  readonly wins: number;
  /** The highest score, and the sum of all. */
  readonly best: number | null;
  readonly total: number;
  /** In a rated game, once the player has had a rated match. */
  readonly rating?: number;
  /** Newest first. */
  readonly recent: readonly {
    readonly endedAt: number;
    readonly room: string;
    readonly round: number;
    readonly place: number;
    readonly of: number;
    readonly score: number;
    readonly team: string | null;
  }[];
}

export interface Passkey {
  readonly id: string;
  readonly label: string;
  readonly createdAt: number;
  readonly usedAt: number | null;
}

/** A device that is signed in. */
export interface Session {
  readonly id: string;
  readonly label: string;
  readonly createdAt: number;
  readonly current: boolean;
}

export interface Player {
  /** Who is playing. Offline, it is who was playing last. */
  get(): Promise<Me>;
  /** Calls the listener with the player, and again whenever they change. */
  subscribe(listener: (me: Me) => void): () => void;
  rename(name: string): Promise<Me>;
  /** Their results, in a game that declares `records`. */
  records(): Promise<Records>;
  /** False where accounts come from the site's own sign-in. */
  canAddPasskey(): Promise<boolean>;
  /** A guest's first passkey makes them an account. `label` names this device. */
  addPasskey(label?: string): Promise<Me>;
  /** Merges this guest into the account of a passkey. They keep their seat. */
  signIn(label?: string): Promise<Me>;
  passkeys(): Promise<Passkey[]>;
  removePasskey(id: string): Promise<void>;
  sessions(): Promise<Session[]>;
  /** Signs out the session of this id or, given `'others'`, every one but this. */
  revoke(id: string): Promise<void>;
  /** Leaves the room, and makes this device a new guest. */
  signOut(): Promise<void>;
  /** All that the server stores about the player. */
  export(): Promise<Record<string, unknown>>;
  /** Deletes the player and all their data for good, and leaves the room. */
  delete(): Promise<void>;
  /**
   * Shows the ready sheet, and resolves when it is closed: with `null` if the player could not be
   * loaded. With `toJoin`, it offers an account a button to go on to the game.
   */
  keepProgress(options?: { readonly toJoin?: boolean }): Promise<Me | null>;
}

export interface Save<T = unknown> {
  /** `null` if nothing is saved. */
  readonly value: T | null;
  /** The server's version, which is 0 if it has nothing. */
  readonly version: number;
  /** The value is from a write that is still in the outbox. */
  readonly queued: boolean;
  /** The server could not be asked, so this is what the device last knew. */
  readonly offline: boolean;
}

export interface SaveList {
  readonly keys: readonly {
    readonly key: string;
    readonly version: number;
    readonly bytes: number;
    readonly updatedAt: number;
  }[];
  readonly quota: { readonly keys: number; readonly bytes: number };
  readonly used: { readonly keys: number; readonly bytes: number };
}

export interface WriteOptions {
  /**
   * The version to replace, 0 for none, or `'any'` to overwrite whatever is there. Default: the one
   * that this page last read or wrote.
   */
  readonly version?: number | 'any';
}

/** A write is on the server's disk, waits in the outbox, or waits for `onConflict`. */
export type Written = 'saved' | 'queued' | 'conflict' | 'skipped';

/** How to settle a conflict. A `server:` key takes no value of the page's own. */
export type Choice = 'mine' | 'theirs' | { readonly value: unknown };

export interface Conflict {
  /** A write met a version that it had not seen, or a sign-in met a key that no rule covers. */
  readonly kind: 'version' | 'merge';
  readonly key: string;
  /** What this device wrote, or what the guest had. `null` for a removal. */
  readonly mine: unknown;
  /** What the server has now. */
  readonly theirs: unknown;
  resolve(choice: Choice): Promise<void>;
}

export type ConflictHandler = (
  conflict: Conflict,
) => Choice | undefined | Promise<Choice | undefined>;

export interface Saves {
  /** Rejects if neither the server nor this device can say what is saved. */
  get<T = unknown>(key: string): Promise<Save<T>>;
  /** `value` is anything that JSON can hold. */
  set(key: string, value: unknown, options?: WriteOptions): Promise<Written>;
  remove(key: string, options?: WriteOptions): Promise<Written>;
  list(prefix?: string): Promise<SaveList>;
  /** Adds to a stat. */
  add(stat: string, value: number): Promise<Written>;
  /** Raises a stat to at least `value`. */
  max(stat: string, value: number): Promise<Written>;
  /** Lowers a stat to at most `value`. */
  min(stat: string, value: number): Promise<Written>;
  stats(): Promise<Record<string, number>>;
  /** Sends the outbox now, and rejects if it cannot. */
  flush(): Promise<void>;
  /** The conflicts that wait. */
  conflicts(): Promise<Conflict[]>;
  /** Sets the one handler that is offered each conflict. If it gives nothing, that one waits on. */
  onConflict(handler: ConflictHandler): () => void;
  /** Hears of a write that was `'queued'` and that the server then refused, as for `quota`. */
  onRefused(listener: (error: RoomError, key: string, value: unknown) => void): () => void;
}

export interface Named {
  readonly id: string;
  readonly name: string;
}

export interface Friend extends Named {
  readonly playing: boolean;
}

export interface Invite {
  readonly id: number;
  readonly from: Named;
  readonly room: string;
}

export interface Friends {
  /** This page's address with `?friend=`. `renew` stops the old link working. */
  link(options?: { readonly renew?: boolean }): Promise<string>;
  /** Whose code it is, and whether that is a friend already or the player. */
  peek(code: string): Promise<Named & { readonly friend: boolean; readonly self: boolean }>;
  /** Each becomes the other's friend. Ask the player first, as `acceptLink` does. */
  add(code: string): Promise<Named>;
  remove(id: string): Promise<void>;
  list(): Promise<Friend[]>;
  /** `room` defaults to the one that is open. */
  invite(id: string, room?: string): Promise<void>;
  onInvite(listener: (invite: Invite) => void): () => void;
  /** If the address has `?friend=`, asks the player. Gives the new friend, or `null`. */
  acceptLink(): Promise<Named | null>;
  /** Shows the ready panel, and resolves when it is closed. */
  show(): Promise<void>;
  /** Shows a notice with a Join button for each invitation, until the result is called. */
  showInvites(): () => void;
}
