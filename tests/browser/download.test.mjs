// A page's download of Tickroom's own code stays small.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { measureDownload } from '../../bench/client/download.mjs';
import { launch, newDevice } from './support/browser.mjs';
import { exportGame } from './support/links.mjs';
import { BENCH_ARENA, ROOT, startServer } from './support/tickroom.mjs';

test('a page of a 2D game takes at most 150 kB of script and Wasm, gzipped', async (t) => {
  const { url } = await startServer(t, 'serve', BENCH_ARENA);
  const { files, total } = await measureDownload(await newDevice(await launch(t)), url);
  for (const name of ['client.js', 'game.js', 'replica.wasm']) assert.ok(files[name] > 0, name);
  assert.equal(files['players.js'], undefined);
  assert.ok(total <= 150_000, `${total} bytes: ${JSON.stringify(files)}`);
});

test('the whole export of blocks takes at most 400 kB, gzipped', async () => {
  const { gzipped_bytes: total } = await exportGame(
    join(ROOT, 'examples/blocks'),
    'https://meet.test',
  );
  assert.ok(total <= 400_000, `${total} bytes`);
});
