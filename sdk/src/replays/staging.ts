// Making ready a room that has no server: a solo run, or a replay.

import { importFrom } from '../client/build';
import type { Joining } from '../client/driver';
import type { OpenRoom } from '../client/room';
import { goToGame } from '../client/site';
import type { OpenOptions } from '../client/types';
import { loadEngine } from './engine';
import type { HostEngine } from './engine';
import { Showing } from './showing';
import type { Show } from './showing';
import { Soloist } from './soloist';
import { Stage } from './stage';
import { describe, fetchFile } from './stored';
import type { Run, SoloOptions, SoloRoom, Verdict } from './types';
import type { Venue } from './venue';

/** What the room is to run on, or a room that another client has opened, or nothing if it is to be joined. */
export type Staged = Pick<Joining, 'game' | 'engine' | 'drive'> | { room: OpenRoom } | undefined;

export async function stage(
  venue: Venue,
  options: OpenOptions,
  replay: string | Uint8Array | null,
): Promise<Staged> {
  const { site } = venue;
  venue.hasOverlay = options.overlay !== false;
  if (!replay) {
    // Both take the network, so they take it together.
    void venue.account().catch(() => {});
    const engine = await loadEngine(venue, site.files, true);
    const stage = new Stage(engine);
    const soloist = await Soloist.start(venue, stage, options as SoloOptions);
    return stage.offer((room) => soloist.enter(room));
  }
  if (typeof replay !== 'string') {
    const show = { file: replay, isFilm: false, link: null, seat: 0 };
    return watch(venue, await loadEngine(venue, site.files, true), options, show, null);
  }

  const stored = await describe(venue, replay);
  if (stored.kind === 'log') return undefined;
  const edition = new URL(stored.edition, site.folder);
  if (!import.meta.url.startsWith(edition.href)) {
    // Only the client that came with an engine is sure to fit it.
    const client = await importFrom<{ openRoom(options: object): Promise<OpenRoom> }>(
      edition,
      'client.js',
    );
    return { room: await client.openRoom({ ...options, replay, url: edition, auth: site.auth }) };
  }
  const isFilm = stored.kind === 'round';
  const [engine, file] = await Promise.all([
    loadEngine(venue, edition, !isFilm),
    fetchFile(venue, replay),
  ]);
  const seat = Number(new URLSearchParams(location.search).get('follow')) || 0;
  const link = venue.linkTo(replay, { hosted: stored.hosted });
  return watch(venue, engine, options, { file, isFilm, link, seat }, stored.score);
}

function watch(
  venue: Venue,
  engine: HostEngine,
  options: OpenOptions,
  show: Show,
  score: number | null,
): Staged {
  const stage = new Stage(engine);
  const showing = new Showing(venue, stage, options, show, goToGame);
  return stage.offer((room) => {
    room.id = 'replay';
    if (options.solo) Object.assign(room, standIn(venue, showing, show, score));
    showing.enter(room);
  });
}

/** A solo game's view goes on calling these, unchanged, and must find that they do no harm. */
function standIn(
  venue: Venue,
  showing: Showing,
  { file, link }: Show,
  score: number | null,
): Pick<SoloRoom, 'run' | 'paused' | 'submit' | 'restart' | 'rewatch'> {
  const error = venue.error('unranked', 'This is a replay.');
  const run: Run = {
    ranked: false,
    ended: false,
    settled: false,
    score: null,
    name: '',
    submission: 'none',
    verdict: null,
    error,
    serialize: () => file.slice(),
  };
  const verdict: Verdict = {
    score: score ?? 0,
    rank: null,
    improved: false,
    name: '',
    replay: '',
    link: link ?? '',
    boards: {},
  };
  return {
    run,
    paused: false,
    submit: async () => verdict,
    restart: async () => {},
    rewatch: () => void Object.assign(showing, { seconds: 0, paused: false }),
  };
}
