// A game with chat, votes and a companion, whose page has the four ready elements.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from './tickroom.mjs';

const PAGE = `<!doctype html>
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
<script type="module" src="./view.ts"></script>
<tickroom-roster></tickroom-roster>
<tickroom-votes></tickroom-votes>
<tickroom-asks open></tickroom-asks>
<tickroom-chat key="Enter"></tickroom-chat>`;

const VIEW = `import { openRoom } from 'tickroom/client';
const room = await openRoom({ name: new URLSearchParams(location.search).get('as') ?? undefined });
globalThis.heard = [];
globalThis.keys = [];
addEventListener('keydown', ({ key }) => keys.push(key));
for (const event of ['goal', 'say', 'ask', 'vote']) room.on(event, (told) => heard.push({ event, ...told }));`;

const GAME = `import { defineGame, f } from 'tickroom';
const gate = f.oneOf('north', 'south');
export const game = defineGame({
  seats: 4,
  view: { radius: 10 },
  chat: { mode: 'text', blocked: ['turnip'] },
  votes: { snack: { question: 'Which snack?', options: ['figs', 'nuts'] } },
  shared: { snack: f.text(8) },
  commands: { trip: {}, finish: { score: f.u8() } },
  seat: { score: f.u8({ score: true }) },
  rounds: { breakSeconds: 0.2 },
  kinds: { guest: { player: true, input: { x: f.held() } } },
  ai: {
    companions: 1,
    names: ['Pip'],
    goals: { guard: { args: { gate } } },
    lines: { going: { text: 'Off to the {gate} gate.', args: { gate } } },
    asks: { guard: { label: 'Guard {gate}', args: { gate } } },
  },
  /* more */
});`;

const RULES = `import { game } from './game';
export default game.rules({
  join: (seat) => ({ kind: 'guest', at: { x: seat.index * 100, y: 0 } }),
  chat: (seat, { text }) => (text === 'the answer' ? seat : undefined),
  on: { vote({ choice }, world) { world.shared.snack = choice; } },
  commands: {
    trip() { throw new Error('<i>tripped</i>'); },
    finish(seat, { score }, world) { seat.score = score; world.finish(); },
  },
  kinds: { guest: { view: () => ({}), floor: (self, ask) => (ask ? { goal: ask, line: { name: 'going', args: ask.args } } : {}) } },
});`;

export function writeParty(more = '') {
  const game = join(temporaryFolder(), 'party');
  mkdirSync(game);
  const files = {
    'index.html': PAGE,
    'view.ts': VIEW,
    'game.ts': GAME.replace('/* more */', more),
    'rules.ts': RULES,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(game, name), text);
  return game;
}

/** Waits until a page's chat shows `text`, and returns every line of it. */
export async function untilChatHas(page, text) {
  await page.getByRole('log').getByText(text).first().waitFor();
  const lines = await page.getByRole('log').locator('p').allTextContents();
  return lines.map((line) => line.trim());
}
