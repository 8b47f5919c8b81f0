// Mistakes in game.ts. The words after each directive are part of the message that tsc must give.

import { defineGame, f } from 'tickroom';

// @ts-expect-error Did you mean to write 'tickRate'?
defineGame({ seats: 2, tickrate: 30 });
// @ts-expect-error Did you mean to write 'breakSeconds'?
defineGame({ seats: 2, rounds: { seconds: 60, breakSecs: 5 } });
// @ts-expect-error Did you mean '"manual"'?
defineGame({ seats: 2, rounds: { start: 'manuel' } });
// @ts-expect-error Did you mean to write 'names'?
defineGame({ seats: 2, bots: { keep: 2, name: ['Ada'] } });
// @ts-expect-error Did you mean to write 'fields'?
defineGame({ seats: 2, kinds: { a: { player: true, feilds: { hp: f.u8() } } } });
// @ts-expect-error 'radius' does not exist
defineGame({ seats: 2, kinds: { a: { body: { circle: 1, radius: 1 } } } });
// @ts-expect-error Type 'number[]' is not assignable
defineGame({ seats: 2, kinds: { a: { body: { circle: 1, box: [1, 1] } } } });
// @ts-expect-error Type 'TextField' is not assignable to type 'InputField'
defineGame({ seats: 2, kinds: { a: { player: true, input: { say: f.text(9) } } } });
// @ts-expect-error Type 'PressInput' is not assignable to type 'Field'
defineGame({ seats: 2, shared: { fire: f.press() } });
// @ts-expect-error is not assignable to type 'Field'
defineGame({ seats: 2, shared: { count: f.u8 } });
// @ts-expect-error Type 'string' is not assignable to type 'number'
defineGame({ seats: 2, tune: { speed: 'fast' } });

// @ts-expect-error Did you mean to write 'score'?
f.u8({ scor: true });
// @ts-expect-error 'smooth' does not exist
f.text(4, { smooth: true });
// @ts-expect-error Type '"c"' is not assignable
f.oneOf(['a', 'b'], { init: 'c' });
// @ts-expect-error Type 'string' is not assignable to type 'number'
f.list(f.u8(), 4, { init: ['one'] });
// @ts-expect-error 'b' does not exist
f.struct({ a: f.u8() }, { init: { b: 1 } });

defineGame({ seats: 2, kinds: { a: { player: true, input: { pad: f.struct({ x: f.held() }) } } } });

// The names that the check for stray keys looks at are still free for an author's own use.
defineGame({ seats: 2, kinds: { type: { fields: { type: f.u8(), fields: f.u8() } } } });
