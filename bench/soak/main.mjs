// The soak: every type of room under play, through restarts and deploys. It fails on any fault.
//
// node bench/soak/main.mjs [--minutes 30] [--json]

import { parseArgs } from 'node:util';
import { inScope } from '../support/scope.mjs';
import { median } from '../support/tools.mjs';
import { Soak } from './soak.mjs';

function figuresOf(soak) {
  const total = (count) => (soak.witnesses ?? []).reduce((sum, each) => sum + count(each), 0);
  const spread = ([upset, times]) => [
    upset,
    { count: times.length, median_ms: median(times), worst_ms: Math.max(...times) },
  ];
  return {
    ok: soak.faults.size === 0,
    minutes: Number((soak.seconds / 60).toFixed(1)),
    ...soak.crowds?.figures,
    pages: total(() => 1),
    seats_checked: soak.seatsChecked,
    results_checked: total((witness) => witness.results.count),
    runs_checked: total((witness) => witness.verdicts.count),
    upsets: Object.fromEntries(Object.entries(soak.recoveries).map(spread)),
    undisturbed: soak.growth ?? null,
    faults: [...soak.faults].map(([text, when]) => ({ ...when, text })),
  };
}

function print({ upsets, undisturbed, faults, ...all }) {
  const row = (name, text) => console.log(`  ${name.padEnd(14)}${text}`);
  console.log(`soak: ${all.minutes} minutes of ${all.residents} players and ${all.pages} pages`);
  row('play', `${all.visits} visits, ${all.snapshots} snapshots, ${all.reconnects} reconnects`);
  row('refusals', JSON.stringify(all.refusals));
  row(
    'checked',
    `${all.seats_checked} seats, ${all.results_checked} results, ${all.runs_checked} runs`,
  );
  console.log('soak: from the start of an upset until every player is back');
  for (const [upset, { count, median_ms: median, worst_ms: worst }] of Object.entries(upsets)) {
    row(upset, `median ${median} ms of ${count}, at worst ${worst}`);
  }
  if (undisturbed) {
    const { seconds, ...thirds } = undisturbed;
    console.log(`soak: the server in each third of the last ${seconds} s, which had no upset`);
    for (const [name, medians] of Object.entries(thirds)) row(name, medians.join(', '));
  }
  console.log(`soak: ${faults.length || 'no'} faults`);
  for (const { second, during, text } of faults)
    row(`at ${second} s`, `(${during ?? 'play'}) ${text}`);
}

const { values } = parseArgs({
  options: { minutes: { type: 'string', default: '30' }, json: { type: 'boolean' } },
});
if (!(values.minutes > 0)) {
  console.error('--minutes takes a number above 0');
  process.exit(2);
}

const soak = new Soak(console.error);
await inScope((scope) =>
  soak.run(scope, values.minutes * 60).catch((error) => soak.fault(`it stopped: ${error.stack}`)),
);
const figures = figuresOf(soak);
if (values.json) console.log(JSON.stringify({ workload: 'soak', ours: figures }));
else print(figures);
process.exitCode = figures.ok ? 0 : 1;
