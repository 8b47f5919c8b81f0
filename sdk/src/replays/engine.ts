// The Wasm module that has the whole engine. `crates/web-host` is the other side, and says what each
// export does.

import { compile, importFrom } from '../client/build';
import { fromBase64, hostsVoice, startEngine } from '../client/wasm';
import type { Buffers, GameModule } from '../client/wasm';
import type { Venue } from './venue';

/** A solo game's `_tickroom/rules.js`. */
export interface RulesModule extends Pick<GameModule, 'schema' | 'program'> {
  /** The hash of the game's sources, in hex. */
  readonly build: string;
  /** Whether any board takes its runs. */
  readonly isRanked: boolean;
}

interface Exports {
  load(withRules: number): number;
  pose_at(id: number, tick: number): number;
  is_hosting(): number;
  start(): number;
  advance(ms: number): void;
  settle(): void;
  set_input(): void;
  release_controls(): void;
  command(command: number): number;
  point(x: number, y: number, touch: number): void;
  draw_run(whole: number): void;
  take_talk(): number;
  outcome(): number;
  serialize(): number;
  show(isFilm: number): number;
  end_showing(): void;
  wind_showing(position: number): number;
  draw_showing(position: number, isSeek: number, followed: number): void;
  pointer_at(position: number): number;
}

export interface HostEngine extends Buffers {
  readonly exports: Exports;
  readonly game: GameModule;
  readonly rules: RulesModule | undefined;
}

export async function loadEngine(
  venue: Venue,
  folder: URL,
  withRules: boolean,
): Promise<HostEngine> {
  const parts = [
    importFrom<GameModule>(folder, 'game.js'),
    compile(new URL('_tickroom/host.wasm', folder)),
    withRules ? importFrom<RulesModule>(folder, 'rules.js') : undefined,
  ] as const;
  const [game, module, rules] = await Promise.all(parts).catch(async (cause) => {
    const isSolo = await parts[0].then(
      ({ shapes }) => shapes.solo,
      () => true,
    );
    throw withRules && !isSolo
      ? venue.error('not-solo', 'This game does not declare `solo: true` in game.ts.')
      : venue.error('unreachable', `No game could be loaded from ${folder.href}.`, cause);
  });
  const engine = await startEngine(
    module,
    { ...game, program: (rules ?? game).program },
    hostsVoice(() => exports),
  );
  const exports = engine.exports as unknown as Exports;
  engine.giveBytes(fromBase64((rules ?? game).schema));
  if (exports.load(Number(withRules)) === 0) {
    throw venue.error(
      'wrong-version',
      'This page is for another version of the server. Reload it.',
    );
  }
  return { ...engine, exports, game, rules };
}
