// Keys, a thumb stick and a dash button.

import { vec, type Vec } from 'tickroom';
import { element } from './page';
import { STILL, type Intent } from './ring';

const [LEFT, RIGHT] = [-1, 1].map((x) => ({ x, y: 0 }));
const [UP, DOWN] = [-1, 1].map((y) => ({ x: 0, y }));
const WASD = { KeyW: UP, KeyA: LEFT, KeyS: DOWN, KeyD: RIGHT };
const ARROWS = { ArrowUp: UP, ArrowLeft: LEFT, ArrowDown: DOWN, ArrowRight: RIGHT };
const WAYS: Record<string, Vec> = { ...WASD, ...ARROWS };

/** The way in which each key or thumb that is down is steering. */
const held = new Map<string, Vec>();
let wantsDash = false;

/** A dash is reported once, however short the tap. */
export function readControls(): Intent {
  const intent = {
    steer: vec.limit([...held.values()].reduce(vec.add, STILL), 1),
    dash: wantsDash,
  };
  wantsDash = false;
  return intent;
}

addEventListener('keydown', (event) => {
  if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
  if (event.code === 'Space') wantsDash = true;
  else if (event.code in WAYS) held.set(event.code, WAYS[event.code]);
  else return;
  event.preventDefault();
});
addEventListener('keyup', (event) => held.delete(event.code));
// A page that has lost the focus is not told when keys are let go.
addEventListener('blur', () => held.clear());
document.addEventListener('visibilitychange', () => held.clear());

const stick = element('stick');

function tilt(way: Vec): void {
  held.set('thumb', way);
  element('knob').style.translate = `${way.x * 60}% ${way.y * 60}%`;
}

stick.onpointerdown = stick.onpointermove = ({ type, pointerId, offsetX, offsetY }) => {
  if (type === 'pointerdown') stick.setPointerCapture(pointerId);
  if (!stick.hasPointerCapture(pointerId)) return;
  const half = stick.clientWidth / 2;
  tilt(vec.limit(vec.scale({ x: offsetX - half, y: offsetY - half }, 1.6 / half), 1));
};
stick.onlostpointercapture = () => tilt(STILL);
element('dash').onpointerdown = () => (wantsDash = true);
