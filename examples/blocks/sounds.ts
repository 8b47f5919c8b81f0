// Soft synthesised notes, all from one pentatonic scale so that any two agree.

import { everyFrame, type BlocksRoom } from './page';
import { settings } from './settings';

const SCALE = [0, 2, 4, 7, 9];
let audio: AudioContext | undefined;

/** Plays degrees of the scale one after another. Degree 0 is middle C. */
function play(degrees: number[], volume: number, seconds: number): void {
  if (!settings.sound || audio?.state !== 'running') return;
  for (const [index, degree] of degrees.entries()) {
    const at = audio.currentTime + index * 0.07;
    const octaves = Math.floor(degree / 5) + SCALE.at(degree % 5)! / 12;
    const tone = new OscillatorNode(audio, { frequency: 261.6 * 2 ** octaves });
    const level = new GainNode(audio, { gain: 0 });
    level.gain.setTargetAtTime(volume, at, 0.003);
    level.gain.setTargetAtTime(0, at + 0.015, seconds / 5);
    tone.connect(level).connect(audio.destination);
    tone.start(at);
    tone.stop(at + 2 * seconds);
  }
}

export function startSounds(room: BlocksRoom): void {
  // Browsers allow sound only after a gesture.
  for (const gesture of ['keydown', 'pointerup']) {
    addEventListener(gesture, () => void (audio ??= new AudioContext()).resume());
  }

  room.on('locked', ({ confirms, rows, combo }) => {
    if (confirms) return;
    play([-4], 0.16, 0.15);
    const rising = rows.map((_, index) => 4 + Math.min(combo, 6) + index);
    play(rising, 0.1, 0.7);
  });
  room.on('toppedOut', ({ confirms }) => confirms || play([3, 1, -1, -3], 0.1, 0.8));

  const changes = [
    { read: () => room.me?.piece.x, sound: () => play([3], 0.02, 0.05) },
    { read: () => room.me?.piece.turn, sound: () => play([6], 0.03, 0.08) },
    { read: () => room.me?.held, sound: () => play([2, 4], 0.04, 0.15) },
    { read: () => room.round.phase, sound: () => play([0, 3, 5], 0.07, 0.6) },
  ];
  for (const { read, sound } of changes) {
    let last = read();
    everyFrame(() => {
      if (read() !== last) sound();
      last = read();
    });
  }
}
