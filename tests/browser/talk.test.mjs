// Chat, votes, asks and following, through the ready elements.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { enter, launch, newDevice, PHONE, untilStatus } from './support/browser.mjs';
import { publish } from './support/links.mjs';
import { untilChatHas, writeParty } from './support/party.mjs';
import { joinRelay, serveBare } from './support/relay.mjs';
import { startServer } from './support/tickroom.mjs';

const press = (page, name) => page.getByRole('button', { name }).click();
const send = (page, text) => page.evaluate((said) => tickroom.chat.send(said), text);

/** Ada is at a desk, and Ben on a phone. */
async function gather(t) {
  const [{ url }, browser] = await Promise.all([startServer(t, 'serve', writeParty()), launch(t)]);
  const ada = await enter(await newDevice(browser), `${url}?as=<b>Ada</b>`);
  return { url, browser, ada, ben: await enter(await newDevice(browser, PHONE), `${url}?as=Ben`) };
}

test('chat works by keyboard alone and by touch, stays text, and keeps its keys from the game', async (t) => {
  const { ada, ben } = await gather(t);
  await ada.getByLabel('Message').waitFor();
  await ada.keyboard.press('Enter');
  for (const text of ['<img src=x onerror=alert(1)>', 'the answer', 'Turnip, you shit!']) {
    await ada.keyboard.type(text);
    await ada.keyboard.press('Enter');
  }
  await ada.keyboard.press('Escape');
  await ada.keyboard.press('w');
  assert.deepEqual(await ada.evaluate(() => keys), ['Enter', 'w']);
  const said = ['<b>Ada</b> <img src=x onerror=alert(1)>', '<b>Ada</b> ******, you ****!'];
  assert.deepEqual(await untilChatHas(ben, 'you *'), said);
  assert.equal((await untilChatHas(ada, 'you *'))[1], 'not to all <b>Ada</b> the answer');

  await ben.getByRole('button', { name: 'Quick chat' }).tap();
  const line = await ben.evaluate(() => tickroom.chat.lines[0]);
  const canned = ben.getByRole('button', { name: line, exact: true });
  assert.ok((await canned.boundingBox()).height >= 44);
  assert.ok(await ben.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await canned.tap();
  await untilChatHas(ada, line);

  await ben.reload();
  await untilStatus(ben, 'playing');
  await send(ben, 'back');
  assert.deepEqual(await untilChatHas(ben, 'back'), [...said, `Ben ${line}`, 'Ben back']);
  const flood = () => Promise.all([...'abcdefgh'].map((text) => tickroom.chat.send(text)));
  await assert.rejects(ben.evaluate(flood), /Too many messages/);
});

test('a vote is called and cast by keyboard and by touch, and reaches the rules', async (t) => {
  const { ada, ben } = await gather(t);
  await ada.getByText('Call a vote').waitFor();
  await ada.getByText('Call a vote').focus();
  for (const key of ['Enter', 'Tab', 'Enter']) await ada.keyboard.press(key);
  await ada.getByText(/0\/2. voted/).waitFor();
  for (const key of ['Tab', 'Space']) await ada.keyboard.press(key);
  await ada.getByRole('button', { name: 'nuts 1', pressed: true }).waitFor();
  await ben.getByRole('button', { name: 'nuts 1' }).tap();
  await ada.getByText('Which snack? nuts').waitFor();
  await ben.waitForFunction(() => tickroom.shared.snack === 'nuts');
  const results = () => heard.map(({ topic, choice, counts }) => `${topic} ${choice} ${counts}`);
  assert.deepEqual(await ben.evaluate(results), ['snack nuts 0,2']);
  await ada.getByText('Call a vote').click();
  await press(ada, 'Which snack?');
  await ada.getByText('You have just called a vote').waitFor();
});

test('a button asks the companion, whose line only those who want it see', async (t) => {
  const { ada, ben } = await gather(t);
  await ben.getByLabel('AI lines').tap();
  await ben.reload();
  await ben.getByRole('checkbox', { name: 'AI lines', checked: false }).waitFor();
  await press(ada, 'Guard south');
  assert.deepEqual(await untilChatHas(ada, 'Off to'), ['bot Pip Off to the south gate.']);
  const told = () => heard.map(({ event, status, args }) => `${event} ${status} ${args.gate}`);
  const events = ['ask open south', 'ask floor south', 'goal started south'];
  assert.deepEqual(await ada.evaluate(told), [...events, 'say undefined south']);
  await send(ada, 'thanks');
  assert.equal((await untilChatHas(ben, 'thanks')).length, 1);
  assert.deepEqual(await ben.evaluate(told), events);
});

test('a watcher follows a player, and can only listen', async (t) => {
  const { url, browser, ada, ben } = await gather(t);
  const room = await ada.evaluate(() => tickroom.id);
  const watcher = await enter(await newDevice(browser), `${url}?room=${room}&watch=1`, 'watching');
  for (const [name, page] of [
    ['Ben', ben],
    ['<b>Ada</b>', ada],
  ]) {
    await press(watcher, `Follow: ${name}`);
    const body = await page.evaluate(() => tickroom.me.id);
    await watcher.waitForFunction((id) => tickroom.me?.id === id, body);
  }
  await send(ada, 'the answer');
  await send(ada, 'hello');
  assert.deepEqual(await untilChatHas(watcher, 'hello'), ['<b>Ada</b> hello']);
  assert.ok(await watcher.getByLabel('Message').isHidden());
  await assert.rejects(send(watcher, 'boo'));
});

test('a relay room has chat and votes, and canned lines only unless it says otherwise', async (t) => {
  const votes = "votes: { map: { question: 'Where?', options: ['bay', 'hill'] } }";
  const site = await serveBare(t, `seats: 4, ${votes}`);
  const [ada, ben] = [await joinRelay(await site.open()), await joinRelay(await site.open())];
  await ben.evaluate(() => {
    room.onVote((result) => (globalThis.result = result));
    document.body.append(document.createElement('tickroom-chat'));
  });
  const [name, line] = await ada.evaluate(() => [room.me.name, room.chat.lines[0]]);
  await ada.evaluate((text) => room.chat.send(text), line);
  assert.deepEqual(await untilChatHas(ben, line), [`${name} ${line}`]);
  const typed = () => room.chat.send('free text').catch((error) => error.code);
  assert.equal(await ada.evaluate(typed), 'not-allowed');

  await ada.evaluate(() => room.callVote('map'));
  for (const page of [ada, ben]) {
    await page.waitForFunction(() => room.vote);
    await page.evaluate(() => room.castVote('hill'));
  }
  await ben.waitForFunction(() => globalThis.result?.choice === 'hill');
});

test('a room by link has chat, and a companion on its floor', async (t) => {
  const [ada, ben] = await (await publish(t, writeParty())).gather(2);
  await send(ben, 'a turnip');
  await untilChatHas(ada, 'a ******');
  await press(ben, 'Guard north');
  await untilChatHas(ada, 'Off to the north gate.');
});
