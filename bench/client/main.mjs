// The `client` workload: what a page downloads, and the time that it spends on netcode.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { launch, newDevice } from '../../tests/browser/support/browser.mjs';
import {
  BENCH_ARENA,
  COINS,
  copyGame,
  ROOT,
  startServer,
} from '../../tests/browser/support/tickroom.mjs';
import { inScope } from '../support/scope.mjs';
import { measureDownload } from './download.mjs';
import { BARE_PAGE, BARE_VIEW, measureFrames } from './frames.mjs';
import { measureLink } from './link.mjs';

const REPEATS = 3;
const SECONDS = 10;

function hordeWithPage() {
  const game = copyGame(join(ROOT, 'bench/games/horde'));
  writeFileSync(join(game, 'index.html'), BARE_PAGE);
  writeFileSync(join(game, 'view.ts'), BARE_VIEW);
  return game;
}

/** Gives `measure` a new browser and a new server of `game`. */
function withGame(game, measure) {
  return inScope(async (scope) => {
    const { url } = await startServer(scope, 'serve', game);
    return measure(await newDevice(await launch(scope)), url);
  });
}

async function measureAll() {
  const { files, total } = await withGame(BENCH_ARENA, measureDownload);
  const coins = await withGame(COINS, (...where) => measureDownload(...where, 'players.js'));
  const runs = [];
  while (runs.length < REPEATS) {
    runs.push(await withGame(hordeWithPage(), (...where) => measureFrames(...where, SECONDS)));
  }
  const median = runs.sort((a, b) => a.meanMs - b.meanMs)[REPEATS >> 1];
  return {
    gzipped_bytes: total,
    files,
    coins_gzipped_bytes: coins.total,
    frame_ms: Number(median.meanMs.toFixed(3)),
    frame_p99_ms: Number(median.p99Ms.toFixed(1)),
    frames_per_s: Math.round(median.perSecond),
    moving_entities: Math.round(median.moving),
    link: await inScope(measureLink),
  };
}

function print(ours) {
  console.log('client: what a page of bench/games/arena downloads of Tickroom, gzipped');
  for (const [name, bytes] of Object.entries({ ...ours.files, total: ours.gzipped_bytes })) {
    console.log(`  ${name.padEnd(14)}${(bytes / 1000).toFixed(1).padStart(6)} kB`);
  }
  const coinsKb = (ours.coins_gzipped_bytes / 1000).toFixed(1);
  console.log(`  examples/coins, which adds players, saves and friends: ${coinsKb} kB`);
  console.log(
    `client: netcode time a frame in Chromium, with ${ours.moving_entities} entities moving, ` +
      `at ${ours.frames_per_s} frames a second`,
  );
  console.log(`  mean ${ours.frame_ms.toFixed(2)} ms, 99th percentile ${ours.frame_p99_ms} ms`);
  const { gzipped_bytes: bytes, join_ms: joining, takeover_ms: takeover } = ours.link;
  console.log(`client: an export of examples/blocks, of ${(bytes / 1000).toFixed(1)} kB gzipped`);
  console.log(`  from opening a link to playing: ${joining.median} ms, at worst ${joining.worst}`);
  console.log(
    `  from a frozen host to the next: ${takeover.median} ms, at worst ${takeover.worst}`,
  );
}

const { values } = parseArgs({ options: { json: { type: 'boolean' } } });
const ours = await measureAll();
if (values.json) console.log(JSON.stringify({ workload: 'client', ours }));
else print(ours);
