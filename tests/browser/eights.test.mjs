// The cards example, played as people play it.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { enter, launch, newDevice, PHONE } from './support/browser.mjs';
import { copyGame, edit, ROOT, startServer } from './support/tickroom.mjs';

/** Runs in a page: notes each state in which it knows too much, or the pack is not whole. */
function watchForFaults() {
  globalThis.faults = [];
  function check() {
    const { shared, roster, seat } = tickroom;
    const others = roster.filter((entry) => entry.index !== seat);
    const held = roster.reduce((sum, entry) => sum + entry.handSize, 0);
    if (shared.deck.length > 0) faults.push('knows the deck');
    if (tickroom.round.phase !== 'over' && others.some((entry) => entry.hand.length > 0)) {
      faults.push("knows another's hand");
    }
    if (held + shared.deckSize + shared.buried.length + 1 !== 52) faults.push('miscounts the pack');
  }
  tickroom.on('drew', ({ card }) => {
    const { hand } = tickroom.roster.find((entry) => entry.index === tickroom.seat);
    if (!hand.includes(card)) faults.push("is told of another's draw");
  });
  tickroom.subscribe(check);
  check();
}

/** Plays the first card that fits, or draws, until the results are up. */
async function playRound(page) {
  for (;;) {
    await page.locator('.my-turn, #results:visible').first().waitFor();
    if (await page.locator('#results').isVisible()) return;

    const before = await page.evaluate(() => JSON.stringify(tickroom.shared.turn));
    const playable = page.locator('.playable').first();
    if ((await playable.count()) === 0) {
      await page.keyboard.press('d');
    } else {
      const isEight = (await playable.getAttribute('data-rank')) === '8';
      await playable.press('Enter');
      if (isEight) await page.locator('#suits .hearts').press('Enter');
    }
    await page.waitForFunction(
      (turn) => !tickroom.shared.inPlay || JSON.stringify(tickroom.shared.turn) !== turn,
      before,
    );
  }
}

test('two people play a round of Crazy Eights, and see no other hand until its end', async (t) => {
  const game = copyGame(join(ROOT, 'examples/cards'));
  edit(game, 'game.ts', 'turnSeconds: 20, houseSeconds: 1.2', 'turnSeconds: 600, houseSeconds: 0');
  edit(game, 'game.ts', 'breakSeconds: 10', 'breakSeconds: 600');
  const { url } = await startServer(t, 'serve', game);
  const browser = await launch(t);

  const ada = await enter(await newDevice(browser), url);
  await ada.locator('.my-turn').waitFor();
  await ada.evaluate(watchForFaults);
  const bob = await enter(await newDevice(browser, PHONE), await ada.inputValue('#invite-link'));
  await bob.evaluate(watchForFaults);

  await bob.locator('#hand .card').last().tap();
  await bob.getByText('It is not your turn.').waitFor();

  await Promise.all([playRound(ada), playRound(bob)]);

  const shown = [];
  for (const page of [ada, bob]) {
    assert.deepEqual(await page.evaluate(() => faults), []);
    const { roster, results } = await page.evaluate(() => ({
      roster: tickroom.roster,
      results: tickroom.round.results,
    }));
    const held = roster.reduce((sum, seat) => sum + seat.handSize, 0);
    assert.equal(await page.locator('#places .card').count(), held);
    assert.equal(roster.find((seat) => seat.index === results[0].seat).handSize, 0);
    assert.ok(results[0].score > 0);
    shown.push(await page.locator('#places').textContent());
  }
  assert.equal(shown[0], shown[1]);
});
