// Keyboard, mouse and touch. Input is set as each event arrives, so a tap between frames counts.

import { vec, vec3, type Vec } from 'tickroom';
import { WEAPONS } from './gear';
import { element, type ArenaRoom } from './page';
import { allowSound } from './sounds';

const RADIANS_PER_PIXEL = 0.0023;
const STEEPEST = 1.5;

/** Where the player is looking. */
export const look = { yaw: 0, pitch: 0 };

export function startControls(room: ArenaRoom): void {
  const touch = matchMedia('(pointer: coarse)').matches;

  element('play').addEventListener('click', () => {
    allowSound();
    void room.command('play');
    if (touch) element('menu').hidden = true;
    // A browser refuses for a moment after Esc. The menu then stays, for another click.
    else document.body.requestPointerLock()?.catch(() => {});
  });

  // A new body starts by facing the middle of the arena.
  room.on('placed', (me) => {
    Object.assign(look, { yaw: vec3.heading(vec3.scale(me.pos, -1)), pitch: 0 });
    room.input(look);
  });
  // Hiding the tab resets every control, the aim included.
  document.addEventListener('visibilitychange', () => room.input(look));

  listenToKeys(room);
  listenToMouse(room);
  listenToTouch(room);
}

function turn(room: ArenaRoom, right: number, down: number): void {
  look.yaw -= right * RADIANS_PER_PIXEL;
  look.pitch = Math.max(-STEEPEST, Math.min(STEEPEST, look.pitch - down * RADIANS_PER_PIXEL));
  room.input(look);
}

function trigger(room: ArenaRoom, down: boolean): void {
  room.input({ fire: down, firing: down });
}

function listenToKeys(room: ArenaRoom): void {
  const down = new Set<string>();
  const held = (...codes: string[]) => Number(codes.some((code) => down.has(code)));

  function send(): void {
    room.input({
      x: held('KeyD', 'ArrowRight') - held('KeyA', 'ArrowLeft'),
      z: held('KeyS', 'ArrowDown') - held('KeyW', 'ArrowUp'),
      jump: down.has('Space'),
      reload: down.has('KeyR'),
    });
    document.body.classList.toggle('scores', down.has('Tab'));
  }

  addEventListener('keydown', (event) => {
    if (!document.pointerLockElement || event.ctrlKey || event.metaKey) return;
    if (event.code === 'Tab' || event.code === 'Space') event.preventDefault();
    const slot = WEAPONS.findIndex((_, index) => event.code === `Digit${index + 1}`);
    if (slot >= 0) room.input({ select: slot });
    down.add(event.code);
    send();
  });
  addEventListener('keyup', (event) => {
    if (down.delete(event.code)) send();
  });
  document.addEventListener('pointerlockchange', () => {
    down.clear();
    send();
  });
}

function listenToMouse(room: ArenaRoom): void {
  addEventListener('mousemove', (event) => {
    if (document.pointerLockElement) turn(room, event.movementX, event.movementY);
  });
  addEventListener('mousedown', () => document.pointerLockElement && trigger(room, true));
  addEventListener('mouseup', () => trigger(room, false));
  document.addEventListener('pointerlockchange', () => {
    element('menu').hidden = document.pointerLockElement !== null;
    trigger(room, false);
  });
}

/** The left thumb runs, and the right one looks, even while it holds a button. */
function listenToTouch(room: ArenaRoom): void {
  function follow(id: string, hold: (down: boolean) => void, drag: (by: Drag) => void): void {
    element(id).addEventListener('pointerdown', (start) => {
      let last = start;
      hold(true);
      element(id).onpointermove = (now) => {
        drag({ total: vec.sub(now, start), step: vec.sub(now, last) });
        last = now;
      };
    });
    element(id).addEventListener('lostpointercapture', () => hold(false));
  }
  const aim = ({ step }: Drag) => turn(room, step.x * 2.5, step.y * 2.5);
  const run = ({ total }: Drag) => {
    const { x, y } = vec.limit(vec.scale(total, 1 / 40), 1);
    room.input({ x, z: y });
  };

  follow('stick', () => room.input({ x: 0, z: 0 }), run);
  follow('aim', () => {}, aim);
  follow('fire', (down) => trigger(room, down), aim);
  follow('jump', (jump) => room.input({ jump }), aim);
  element('weapons').addEventListener('pointerdown', ({ target }) => {
    const select = [...element('weapons').children].findIndex((slot) =>
      slot.contains(target as Node),
    );
    if (select >= 0) room.input({ select });
  });
}

/** How far a finger has moved, in pixels: since it came down, and since the last event. */
interface Drag {
  total: Vec;
  step: Vec;
}
