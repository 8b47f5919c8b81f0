// A game for each type of room. All that have rules share them, and differ in their declarations.
//
// An edition is `{ rules, schema }`. Another `rules` changes only a handler. Another `schema`
// renames a field, which `migrate` carries over.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/tools.mjs';

const ROUNDS = 'rounds: { seconds: 5, breakSeconds: 1 }';
const RECORDS = 'records: { keep: 20 }';

/**
 * `players` is how many simulated ones stay in the game, and `visitors` how many come and go. Only
 * games that keep nothing for a player have visitors, since players' data has no cap.
 */
export const GAMES = {
  skirmish: {
    declared: `seats: 8, bots: { keep: 2 }, boards: { best: {} }, ${ROUNDS}, ${RECORDS}`,
    pages: ['room'],
    players: 30,
  },
  'drop-in': { declared: `seats: 4, replays: true, ${ROUNDS}`, players: 2, visitors: 16 },
  crowd: {
    declared: `seats: 1000, view: { radius: 10 }, ${ROUNDS}, ${RECORDS}`,
    pages: ['room'],
    players: 150,
  },
  turns: {
    declared: `seats: 2, ${ROUNDS}, ${RECORDS}`,
    isTurnBased: true,
    pages: ['room'],
    players: 9,
  },
  homestead: {
    declared: `seats: 100, lifetime: 'persistent', ${ROUNDS}, ${RECORDS}`,
    seat: 'gold: f.u32({ saved: true })',
    room: 'home',
    pages: ['room'],
    players: 8,
  },
  duel: {
    declared: `match: { preset: 'duel', win: 'highScoreInTime', seconds: 4, breakSeconds: 1, rated: true }, ${RECORDS}`,
    pages: ['match', 'match'],
    players: 8,
  },
  relay: { declared: 'seats: 8', isRelay: true, pages: ['relay'], players: 15, visitors: 16 },
  solo: { declared: 'solo: true, rounds: { seconds: 2 }, boards: { best: {} }', pages: ['solo'] },
};

/** This one is exported, and meets at the server's rendezvous. */
export const LINKED = { declared: `seats: 4, ${ROUNDS}`, pages: ['link'] };

function declarations({ declared, seat = '', isTurnBased, isRelay }, { schema }) {
  const kinds = `kinds: { runner: { player: true, input: { x: f.held(), y: f.held() } }, crumb: {} },`;
  const state = `
    shared: { rules: f.u16(), token${schema}: f.u32() },
    seat: { score: f.u32({ score: true }), mark: f.u32(), moves: f.u32(), ${seat} },
    commands: { move: {} },
    events: { fade: {} },
    ${isTurnBased ? '' : kinds}`;
  return `import { defineGame, f } from 'tickroom';
    export const game = defineGame({ ${declared}, holdSeconds: 30, ${isRelay ? '' : state} });`;
}

const STEPS = `import { vec } from 'tickroom';
  import { game } from './game';
  export default game.steps({
    runner(self, input, world) {
      const next = vec.addScaled(self.pos, input, 6 * world.dt);
      if (vec.length(next) < 60) self.pos = next;
    },
  });`;

const KIND_RULES = `kinds: {
  runner: {
    think: (self, world) => ({ x: Math.sin(world.tick / 20), y: Math.cos(world.tick / 30) }),
    tick(self, world) {
      if (world.random() > world.dt) return;
      self.seat.score += 1;
      world.after(1, world.spawn('crumb', self.pos), 'fade');
    },
  },
  crumb: { on: { fade: (self, _, world) => world.despawn(self) } },
},`;

function rules({ seat, isTurnBased }, { rules, schema, formerSchema }) {
  const body = `{ kind: 'runner', at: { x: draw(world, 80) - 40, y: draw(world, 80) - 40 } }`;
  return `import { game } from './game';
    const draw = (world, most) => 1 + Math.floor(world.random() * most);
    export default game.rules({
      start(world) { world.shared.token${schema} = draw(world, 1e9); },
      migrate(world, old) {
        if (old.has('shared.token${formerSchema}')) world.shared.token${schema} = old.get('shared', 'token${formerSchema}');
      },
      join(seat, world) {
        seat.mark = draw(world, 1e9);
        return ${isTurnBased ? 'undefined' : body};
      },
      roundStart(world) { for (const seat of world.seats) seat.score = 0; },
      roundOver(world) { ${seat ? 'for (const seat of world.seats) seat.gold += 1;' : ''} },
      commands: {
        move(seat, _, world) {
          world.shared.rules = ${rules};
          seat.moves += 1;
          seat.score += draw(world, 1000);
        },
      },
      ${isTurnBased ? '' : KIND_RULES}
    });`;
}

export function writeGame(folder, game, edition) {
  const read = (name) => readFileSync(join(import.meta.dirname, 'pages', name), 'utf8');
  writeFiles(folder, {
    'game.ts': declarations(game, edition),
    ...(!game.isRelay && { 'rules.ts': rules(game, edition) }),
    ...(!game.isRelay && !game.isTurnBased && { 'steps.ts': STEPS }),
    'index.html': `<!doctype html><title>Soak</title><link rel="icon" href="data:," />
      <script>globalThis.schema = ${edition.schema};</script>
      <script type="module" src="./view.ts"></script>`,
    'view.ts': read(`${game.pages?.[0] ?? 'room'}.js`),
    'play.ts': read('play.js'),
  });
}
