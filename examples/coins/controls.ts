// Keyboard and touch. Input is set as each event arrives, so a tap between two frames still counts.

import { vec, type Vec } from 'tickroom';
import { element, type CoinsRoom } from './page';

const KEYS = {
  left: ['ArrowLeft', 'KeyA'],
  right: ['ArrowRight', 'KeyD'],
  up: ['ArrowUp', 'KeyW'],
  down: ['ArrowDown', 'KeyS'],
  dash: ['Space'],
};

export function startControls(room: CoinsRoom): void {
  listenToKeys(room);
  listenToStick(room);
  element('dash').addEventListener('pointerdown', () => {
    room.input({ dash: true });
    room.input({ dash: false });
  });
}

function listenToKeys(room: CoinsRoom): void {
  const down = new Set<string>();
  const held = (codes: string[]) => (codes.some((code) => down.has(code)) ? 1 : 0);

  function send(): void {
    room.input({
      x: held(KEYS.right) - held(KEYS.left),
      y: held(KEYS.down) - held(KEYS.up),
      dash: held(KEYS.dash) === 1,
    });
  }

  addEventListener('keydown', (event) => {
    const meantForPage = event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey;
    if (meantForPage || !Object.values(KEYS).flat().includes(event.code)) return;
    event.preventDefault();
    down.add(event.code);
    send();
  });
  addEventListener('keyup', (event) => {
    if (down.delete(event.code)) send();
  });
  // A key that is let go while another window has the focus sends no `keyup` here.
  addEventListener('blur', () => {
    down.clear();
    send();
  });
}

function listenToStick(room: CoinsRoom): void {
  const stick = element('stick');

  function tilt(to: Vec): void {
    element('knob').style.translate = `${to.x * 70}% ${to.y * 70}%`;
    room.input(to);
  }

  function follow(event: PointerEvent): void {
    if (!stick.hasPointerCapture(event.pointerId)) return;
    const { left, top, width, height } = stick.getBoundingClientRect();
    const offset = { x: event.clientX - left - width / 2, y: event.clientY - top - height / 2 };
    tilt(vec.limit(vec.scale(offset, 3 / width), 1));
  }

  stick.addEventListener('pointerdown', (event) => {
    stick.setPointerCapture(event.pointerId);
    follow(event);
  });
  stick.addEventListener('pointermove', follow);
  stick.addEventListener('lostpointercapture', () => tilt({ x: 0, y: 0 }));
}
