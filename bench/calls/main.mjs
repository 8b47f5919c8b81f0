// The `calls` workload: every command, HTTP call and SDK call, on small inputs and on ten times those.
//
// node bench/calls/main.mjs [--json] [FILTER]    FILTER is a part of the names to time

import { parseArgs } from 'node:util';
import { inScope } from '../support/scope.mjs';
import { listCommands, timeCommands } from './commands.mjs';
import { sizesAt } from './games.mjs';
import { listPlayerCalls, timeHttp } from './http.mjs';
import { listOwnerCalls, timeDeploys, timeOwner } from './owner.mjs';
import { listSdkCalls, timeSdk } from './sdk.mjs';
import { Site } from './site.mjs';
import { Stopwatch } from './stopwatch.mjs';

const SIZES = { small: sizesAt(1), large: sizesAt(10) };

function measure(size, filter) {
  return inScope(async (scope) => {
    const [site, watch] = [new Site(scope, SIZES[size]), new Stopwatch(filter)];
    console.error(`filling the ${size} site`);
    await site.fill();
    const lists = [listCommands, listOwnerCalls, listPlayerCalls, listSdkCalls];
    const names = await Promise.all(lists.map((list) => list(site)));
    const parts = {
      HTTP: timeHttp,
      "the owner's calls": timeOwner,
      'the SDK': timeSdk,
      commands: timeCommands,
      deploys: timeDeploys,
    };
    for (const [name, part] of Object.entries(parts)) {
      console.error(`timing ${name}`);
      await part(site, watch);
    }
    watch.demand(names.flat());
    return watch.times;
  });
}

function print(calls) {
  const sizes = Object.entries(SIZES.small).map(([name, size]) => `${name} ${size}`);
  console.log(`calls: small is ${sizes.join(', ')}; large is ten times each`);
  const row = (cells, name) =>
    console.log(`${cells.map((cell) => String(cell).padStart(10)).join('')}  ${name}`);
  row(['small ms', 'large ms', 'ratio'], 'call');
  for (const { name, small_ms, large_ms, ratio } of calls) row([small_ms, large_ms, ratio], name);
}

const { values, positionals } = parseArgs({
  options: { json: { type: 'boolean' } },
  allowPositionals: true,
});
const [filter = ''] = positionals;
const small = await measure('small', filter);
if (small.size === 0) {
  console.error(`no call has "${filter}" in its name`);
  process.exit(2);
}
const large = await measure('large', filter);

const rounded = (number) => Number(number.toPrecision(3));
const calls = [...small].map(([name, ms]) => ({
  name,
  small_ms: rounded(ms),
  large_ms: rounded(large.get(name)),
  // A time below the page's clock reads as 0.
  ratio: ms > 0 ? rounded(large.get(name) / ms) : null,
}));
calls.sort((a, b) => b.ratio - a.ratio);
if (values.json) console.log(JSON.stringify({ workload: 'calls', ours: { sizes: SIZES, calls } }));
else print(calls);
