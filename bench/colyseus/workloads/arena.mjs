// The `arena` workload: bench/games/arena, written for the least CPU and bytes in Colyseus.
import assert from 'node:assert/strict';
import { schema, t } from '@colyseus/schema';
import { checkInside, checkRunners, RunnersRoom } from '../runners.mjs';
import { packMetres } from '../units.mjs';

const COINS = 32;
const SIDE = 40;
const REACH = 0.8;

const Coin = schema({ x: t.uint16(), y: t.uint16() }, 'Coin');
const Runner = schema(
  { x: t.uint16(), y: t.uint16(), heading: t.uint8(), score: t.uint16() },
  'Runner',
);
const State = schema({ runners: t.map(Runner), coins: t.array(Coin) }, 'State');

function anywhere() {
  return Math.random() * SIDE;
}

export class WorkloadRoom extends RunnersRoom {
  side = SIDE;
  coinX = new Float64Array(COINS);
  coinY = new Float64Array(COINS);

  onCreate() {
    this.state = new State();
    super.onCreate();
    for (let coin = 0; coin < COINS; coin++) {
      this.state.coins.push(new Coin());
      this.scatter(coin);
    }
  }

  newRunner() {
    return new Runner({ score: 0 });
  }

  onBeforePatch() {
    for (const body of this.bodies) {
      body.step(SIDE);
      this.collect(body);
    }
  }

  collect(body) {
    const { coinX, coinY } = this;
    for (let coin = 0; coin < COINS; coin++) {
      const offsetX = coinX[coin] - body.x;
      const offsetY = coinY[coin] - body.y;
      if (offsetX * offsetX + offsetY * offsetY <= REACH * REACH) {
        body.synced.score += 1;
        this.scatter(coin);
      }
    }
  }

  scatter(coin) {
    const synced = this.state.coins[coin];
    this.coinX[coin] = anywhere();
    this.coinY[coin] = anywhere();
    synced.x = packMetres(this.coinX[coin]);
    synced.y = packMetres(this.coinY[coin]);
  }
}

/** Throws unless two decoded states, seconds apart, show a full room at play. */
export function checkState(before, after) {
  const runners = Object.values(after.runners);
  checkRunners(before, after);
  assert.equal(after.coins.length, COINS, 'coins are missing');
  checkInside([...runners, ...after.coins], SIDE);
  const scored = runners.some((runner) => runner.score > 0);
  assert.ok(scored, 'nobody has taken a coin');
}
