// The calls of `player`, `saves` and `friends`. Each function here that uses them runs in a page.

import { addAuthenticator } from '../../tests/browser/support/players.mjs';
import { timeAfresh, timeIn } from './in-page.mjs';
import { Caller } from './site.mjs';

/** Runs in the page. `untilShown` waits until the sheet has `selector`, and then closes it. */
function defineSheets() {
  globalThis.untilShown = async (shown, selector) => {
    const find = () => document.querySelector('tickroom-sheet')?.shadowRoot.querySelector(selector);
    while (!find()) await new Promise((resolve) => setTimeout(resolve));
    find().closest('dialog').close();
    await shown;
  };
}

export async function timePlayer(site, watch) {
  const stranger = await new Caller(site).identified();
  const { code } = await stranger.post('players/friends/code');
  await site.hero.evaluate(defineSheets);
  const calls = {
    'player.get': () => player.get(),
    'player.subscribe': () => new Promise((resolve) => player.subscribe(resolve)),
    'player.rename': () => player.rename(`Hero ${Math.floor(Math.random() * 1e6)}`),
    'player.records': () => player.records(),
    'player.export': () => player.export(),
    'player.canAddPasskey': () => player.canAddPasskey(),
    'player.passkeys': () => player.passkeys(),
    'player.sessions': () => player.sessions(),
    'player.keepProgress': () => untilShown(player.keepProgress(), 'input'),
    'saves.get': () => saves.get('level:3'),
    'saves.set': () => saves.set('volume', Math.random(), { version: 'any' }),
    'saves.remove': [() => saves.set('draft', 1, { version: 'any' }), () => saves.remove('draft')],
    'saves.list': () => saves.list(),
    'saves.add': () => saves.add('stat0', 1),
    'saves.max': () => saves.max('stat1', performance.now()),
    'saves.min': () => saves.min('stat2', -performance.now()),
    'saves.stats': () => saves.stats(),
    'saves.flush': () => saves.flush(),
    'saves.conflicts': () => saves.conflicts(),
    'saves.onConflict': async () => saves.onConflict(() => {})(),
    'saves.onRefused': async () => saves.onRefused(() => {})(),
    'friends.link': () => friends.link(),
    'friends.list': () => friends.list(),
    'friends.peek': ({ code }) => friends.peek(code),
    'friends.add': [
      (given) =>
        friends
          .remove(given.id)
          .catch(() => {})
          .then(() => given),
      ({ code }) => friends.add(code),
    ],
    'friends.remove': [({ code }) => friends.add(code), ({ id }) => friends.remove(id)],
    'friends.invite': ({ friend }) => friends.invite(friend),
    'friends.acceptLink': () => friends.acceptLink(),
    'friends.show': () => untilShown(friends.show(), 'li'),
    'friends.onInvite': async () => friends.onInvite(() => {})(),
    'friends.showInvites': async () => friends.showInvites()(),
  };
  await timeIn(site.hero, watch, calls, { code, id: stranger.id, friend: site.players[1].id });
}

export async function timeAccount(site, watch) {
  async function guest(passkeys) {
    const page = await site.richPage();
    page.readPasskeys = await addAuthenticator(page, passkeys);
    return page;
  }
  async function account() {
    const page = await guest();
    await page.evaluate(() => player.addPasskey());
    return page;
  }
  async function guestOfAccount() {
    const page = await account();
    const passkeys = await page.readPasskeys();
    await page.context().close();
    return guest(passkeys);
  }
  async function withTwoPasskeys() {
    const page = await account();
    await page.readPasskeys.unplug();
    await addAuthenticator(page);
    const [{ id }] = await page.evaluate(() => player.addPasskey().then(() => player.passkeys()));
    return Object.assign(page, { given: id });
  }
  await timeAfresh(watch, 'player.addPasskey', guest, () => player.addPasskey());
  await timeAfresh(watch, 'player.signIn', guestOfAccount, () => player.signIn());
  await timeAfresh(watch, 'player.removePasskey', withTwoPasskeys, (id) =>
    player.removePasskey(id),
  );
  await timeAfresh(watch, 'player.revoke', account, () => player.revoke('others'));
  await timeAfresh(watch, 'player.signOut', account, () => player.signOut());
  await timeAfresh(watch, 'player.delete', account, () => player.delete());
}
