// Two pages' sealed channel, with a rendezvous between them that cannot be trusted.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Handshake } from '../../../target/sdk/src/link/handshake.js';
import { Keys } from '../../../target/sdk/src/link/secret.js';
import { rng } from './sdk.mjs';

const SECRET = 'ab'.repeat(16);
/** Sealing takes real time, on another thread, so the tests wait for its calls to end. */
let busy = 0;
for (const name of ['importKey', 'deriveKey', 'encrypt', 'decrypt']) {
  const real = crypto.subtle[name].bind(crypto.subtle);
  crypto.subtle[name] = (...args) => (busy++, real(...args).finally(() => busy--));
}

async function untilIdle() {
  do await sleep(1);
  while (busy > 0);
}

function page(me, them, secret = SECRET) {
  const end = { sent: [], hellos: [], messages: [] };
  end.handshake = new Handshake(
    { keys: new Keys(secret), me, them, hello: `from ${me}` },
    {
      transmit: (frame) => end.sent.push(frame),
      greet: (hello) => end.hellos.push(hello),
      receive: (_, message) => end.messages.push(Buffer.from(message).toString()),
    },
  );
  return end;
}

async function deliver(frames, to) {
  for (const frame of frames) await to.handshake.receive(frame);
  await untilIdle();
}

/** Returns all that `a` sent. */
async function introduce(a, b, tamper = (frame) => frame) {
  const said = [];
  a.handshake.knock();
  while (a.sent.length + b.sent.length > 0) {
    said.push(...a.sent);
    await deliver(a.sent.splice(0).map(tamper), b);
    await deliver(b.sent.splice(0), a);
  }
  return said;
}

test('each message comes once and in order, however frames are shuffled, doubled or lost', async () => {
  const [a, b, random] = [page('a', 'b'), page('b', 'a'), rng(1)];
  b.handshake.knock();
  await introduce(a, b);
  assert.deepEqual([a.hellos, b.hellos], [['from b'], ['from a']]);

  const messages = ['', 'short', 'x'.repeat(16_000), 'y'.repeat(100_000), 'last'];
  for (const message of messages) a.handshake.channel.send(2, Buffer.from(message));
  await untilIdle();
  const some = a.sent.splice(0).filter((_, at) => at % 3 !== 1);
  await deliver(random.shuffle([...some, ...some]), b);
  assert.ok(b.messages.length < messages.length);
  a.handshake.channel.resend();
  await deliver(random.shuffle(a.sent.splice(0)), b);
  assert.deepEqual(b.messages, messages);

  b.handshake.channel.send(2, Buffer.from('thanks'));
  await untilIdle();
  await deliver(b.sent, a);
  assert.equal(a.handshake.channel.unconfirmedBytes, 0);
});

test('a wrong secret, a changed name or any changed byte gets no greeting', async () => {
  for (const a of [page('a', 'b', 'cd'.repeat(16)), page('c', 'b'), page('a', 'c')]) {
    const b = page('b', 'a');
    await introduce(a, b);
    assert.deepEqual([a.hellos, b.hellos], [[], []]);
  }
  for (let at = 0; at < 32; at++) {
    const b = page('b', 'a');
    await introduce(page('a', 'b'), b, (frame) =>
      frame.map((byte, place) => byte ^ (place === at)),
    );
    assert.deepEqual(b.hellos, [], `byte ${at}`);
  }
});

test('a replayed or reflected hello gets no greeting, and leaves the channel as it was', async () => {
  const [a, b] = [page('a', 'b'), page('b', 'a')];
  const said = await introduce(a, b);
  const later = page('b', 'a');
  for (const victim of [later, a, b]) await deliver(said, victim);
  assert.deepEqual([later.hellos, a.hellos, b.hellos], [[], ['from b'], ['from a']]);

  a.sent.length = 0;
  a.handshake.channel.send(2, Buffer.from('still here'));
  await untilIdle();
  await deliver(a.sent, b);
  assert.deepEqual(b.messages, ['still here']);
});
