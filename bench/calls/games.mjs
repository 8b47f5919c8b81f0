// The games and the data that calls are timed on. Every size is in proportion to a scale.

import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { writeFiles } from '../support/tools.mjs';

const SIZES = {
  modules: 20,
  kinds: 8,
  walls: 300,
  assets: 10,
  entities: 400,
  seats: 12,
  rooms: 20,
  players: 200,
  friends: 18,
  saves: 20,
  records: 15,
  sanctions: 10,
  passes: 10,
  objects: 100,
  replaySeconds: 2,
};

const ASSET_BYTES = 60_000;

export function sizesAt(scale) {
  return Object.fromEntries(Object.entries(SIZES).map(([name, size]) => [name, size * scale]));
}

export function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

const lines = (count, make) => times(count, make).join('\n');

const PAGE = `<!doctype html><title>Calls</title><link rel="icon" href="data:," />
  <script type="module" src="./view.ts"></script>`;
const VIEW = `import * as client from 'tickroom/client';
  Object.assign(globalThis, client);
  if (location.search.includes('replay=')) await client.openRoom();`;

function declarations({ kinds }, { fields = 0 }) {
  return `import { defineGame, f } from 'tickroom';
    export const game = defineGame({
      seats: 200, map: './map.json', lifetime: 'persistent', holdSeconds: 3600, historySeconds: 0.5,
      rounds: { breakSeconds: 0.05 }, records: { keep: 1000 }, replays: true, solo: true,
      boards: { runs: {}, logs: { verify: (log) => log.reduce((sum, move) => sum + move, 0) } },
      chat: 'text', votes: { snack: { question: 'Which?', options: ['figs', 'nuts'] } },
      ai: { goals: { rest: {} }, lines: { hello: { text: 'Hello.' } }, asks: { rest: { label: 'Rest' } } },
      seat: { score: f.u32({ score: true }) },
      shared: { ${lines(fields, (index) => `added${index}: f.u8(),`)} },
      commands: { fill: {}, poke: {}, stop: {} },
      kinds: {
        runner: { player: true, body: { circle: 0.4 }, input: { x: f.held(), y: f.held() } },
        ${lines(kinds, (kind) => `thing${kind}: { fields: { heat: f.u16(), phase: f.u8(), tag: f.text(8) } },`)}
      },
    });`;
}

function rules({ modules, kinds, entities }, { points = 1 }) {
  const used = (kind) => times(modules, (index) => index).filter((index) => index % kinds === kind);
  const handler = (kind) => `thing${kind}: {
    tick(self, world) {
      if ((world.tick + self.phase) % 40 !== 0) return;
      ${used(kind)
        .map((index) => `self.heat = warm${index}(self.heat);`)
        .join('\n')}
      self.pos = { x: self.pos.x, y: self.heat % 100 };
    },
  },`;
  const spawning = (kind) => `for (let index = 0; index < ${entities / kinds}; index++)
    world.spawn('thing${kind}', { x: world.random() * 100, y: 0 }, { phase: index * 7 % 40 });`;
  return `import { game } from './game';
    ${lines(modules, (index) => `import { warm${index} } from './logic/warm${index}';`)}
    export default game.rules({
      join: (seat) => ({ kind: 'runner', at: { x: seat.index, y: -5 } }),
      commands: {
        fill(seat, _, world) {
          if (world.all('thing0').length > 0) return;
          ${lines(kinds, spawning)}
        },
        poke(seat) { seat.score += ${points}; },
        stop(seat, _, world) { world.finish(); },
      },
      kinds: {
        runner: { think: () => ({}), view: () => ({}), floor: () => ({}) },
        ${lines(kinds, handler)}
      },
    });`;
}

const STEPS = `import { vec } from 'tickroom';
  import { game } from './game';
  export default game.steps({
    runner(self, input, world) { world.slide(self, vec.scale(input, 6 * world.dt)); },
  });`;

function logic(index) {
  const step = (line) => `heat = heat % ${line + 2} === 0 ? heat + ${index} : (heat * 3) % 9973;`;
  return `export function warm${index}(heat: number): number { ${lines(20, step)} return heat; }`;
}

/** Text, so that the server compresses it; the same on every run. */
function asset(index) {
  const hash = createHash('shake256', { outputLength: ASSET_BYTES / 2 });
  return JSON.stringify(hash.update(String(index)).digest('hex'));
}

/** An edition's `points` change only a handler, and its `fields` the declarations. */
export function writeWorld(folder, sizes, edition = {}) {
  const named = (count, name, make) =>
    Object.fromEntries(times(count, (index) => [name(index), make(index)]));
  const wall = (index) => ({ at: [(index % 60) * 3, 10 + ((index / 20) | 0)], size: [1, 0.5] });
  writeFiles(folder, {
    'game.ts': declarations(sizes, edition),
    'rules.ts': rules(sizes, edition),
    'steps.ts': STEPS,
    'map.json': JSON.stringify({ boxes: times(sizes.walls, wall) }),
    'index.html': PAGE,
    'view.ts': `${lines(sizes.modules, (index) => `import './looks/look${index}';`)}\n${VIEW}`,
    ...named(sizes.modules, (index) => `logic/warm${index}.ts`, logic),
    ...named(sizes.modules, (index) => `looks/look${index}.ts`, logic),
    ...named(sizes.assets, (index) => `assets/${index}.json`, asset),
  });
}

/** `world` has rules, and `lobby` has relay rooms and matchmaking. */
export function writeGames(folder, sizes) {
  writeWorld(join(folder, 'world'), sizes);
  writeFiles(join(folder, 'lobby'), {
    'game.ts': `import { defineGame, f } from 'tickroom';
      export const game = defineGame({
        holdSeconds: 3600,
        match: { preset: 'arena', minPlayers: 1, maxPlayers: 128, settings: { level: f.u8() } },
      });`,
    'index.html': PAGE,
    'view.ts': VIEW,
  });
}
