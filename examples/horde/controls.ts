// Keyboard, mouse and touch. Input is set as each event arrives, so a quick tap still counts.

import { vec, type Vec } from 'tickroom';
import { element, toWindow, type HordeRoom } from './page';

const KEYS = {
  left: ['ArrowLeft', 'KeyA'],
  right: ['ArrowRight', 'KeyD'],
  up: ['ArrowUp', 'KeyW'],
  down: ['ArrowDown', 'KeyS'],
  blast: ['Space'],
  build: ['KeyE'],
};

export function startControls(room: HordeRoom): void {
  listenToKeys(room);
  listenToMouse(room);
  listenToStick('move', (tilt) => room.input(tilt));
  listenToStick('aim', (tilt) => {
    room.input(vec.length(tilt) > 0.2 ? { aim: vec.angle(tilt), fire: true } : { fire: false });
  });
  for (const action of ['blast', 'build'] as const) {
    element(action).addEventListener('pointerdown', () => {
      room.input({ [action]: true });
      room.input({ [action]: false });
    });
  }
}

function listenToKeys(room: HordeRoom): void {
  const down = new Set<string>();
  const held = (codes: string[]) => (codes.some((code) => down.has(code)) ? 1 : 0);

  function send(): void {
    room.input({
      x: held(KEYS.right) - held(KEYS.left),
      y: held(KEYS.down) - held(KEYS.up),
      blast: held(KEYS.blast) === 1,
      build: held(KEYS.build) === 1,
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

function listenToMouse(room: HordeRoom): void {
  const field = element('field');
  let pointer: Vec | undefined;

  function aim(): void {
    if (pointer && room.me) room.input({ aim: vec.angle(vec.sub(pointer, toWindow(room.me.pos))) });
  }

  function follow(event: PointerEvent): void {
    if (event.pointerType === 'touch') return;
    if (event.type === 'pointerdown') field.setPointerCapture(event.pointerId);
    pointer = { x: event.clientX, y: event.clientY };
    aim();
    room.input({ fire: (event.buttons & 1) === 1 });
  }

  for (const type of ['pointerdown', 'pointermove', 'pointerup'] as const) {
    field.addEventListener(type, follow);
  }
  field.addEventListener('contextmenu', (event) => event.preventDefault());
  // The hero moves under a mouse that is still.
  room.subscribe(aim);
}

function listenToStick(id: string, use: (tilt: Vec) => void): void {
  const stick = element(id);

  function tilt(to: Vec): void {
    stick.style.setProperty('--tilt', `${to.x * 70}% ${to.y * 70}%`);
    use(to);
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
