// Reloading the page so that it finds its way back, and never does so in a loop.
//
// The tab keeps a note for its next page. The note lists the builds that were refused since the tab
// last got into a room, and none of those earns a second reload. So a cache that keeps serving an
// old build costs one reload, while each of several deploys in a row gets its own.

import { refreshCache } from './build';
import type { Destination } from './hello';
import { isRevisit, keyFor, recall, remember } from './tab';

/** A bound for a server that manages to offer a new wrong build every time. */
const MOST_RELOADS_IN_A_ROW = 5;

type Purpose = 'update' | 'rematch';

interface Note {
  /** The room that the tab was last in. */
  readonly room?: string;
  /** What the page was reloaded for. */
  readonly purpose?: Purpose;
  readonly refused?: readonly string[];
}

export class Reloads {
  readonly #folder: URL;
  readonly #key: string;
  #underWay = false;

  constructor(folder: URL) {
    this.#folder = folder;
    this.#key = keyFor(folder, 'visit');
  }

  /** Where a page that names no room should try, in order. */
  destinations(watch: boolean): Destination[] {
    const { room, purpose } = (isRevisit() && this.#read()) || {};
    if (room === undefined) return [{}];
    // The name of the room that ended is one that all its players know, and nobody else.
    if (purpose === 'rematch') return [{ room }, {}];
    // The server finds a seat that it still holds. A watcher has none, and nor has a player whose
    // page slept for longer than the hold.
    return watch || purpose === 'update' ? [{ room, gently: true }, {}] : [{}];
  }

  entered(room: string): void {
    this.#write({ room });
  }

  left(): void {
    this.#write({});
  }

  /** Notes that the server refused `build`, and says whether a reload may help. */
  refused(build: string): boolean {
    const note = this.#read();
    const { refused = [] } = note ?? {};
    const purpose = note?.purpose ?? 'update';
    this.#write({ ...note, purpose, refused: [...new Set([...refused, build])] });
    // Had this page come from a reload of ours, it would have a note, unless notes get lost here.
    const mayForget = note === undefined && isRevisit();
    return !mayForget && !refused.includes(build) && refused.length < MOST_RELOADS_IN_A_ROW;
  }

  planRematch(room: string): void {
    this.#write({ room, purpose: 'rematch' });
  }

  async reload(): Promise<void> {
    if (this.#underWay) return;
    this.#underWay = true;
    await refreshCache(this.#folder);
    this.#underWay = false;
    location.reload();
  }

  #read(): Note | undefined {
    try {
      return JSON.parse(recall(this.#key) ?? '') ?? undefined;
    } catch {
      return undefined;
    }
  }

  #write(note: Note): void {
    remember(this.#key, JSON.stringify(note));
  }
}

/** `tickroom dev` adds a script to the pages that it serves, which reloads them after a save. */
export function devScriptReloads(): boolean {
  return document.querySelector('script[src*="_tickroom/dev.js"]') !== null;
}
