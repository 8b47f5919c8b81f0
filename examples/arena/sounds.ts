// Sounds, each made of one sliding tone or one hiss.

import { Vector3 } from 'three';
import type { Vec3 } from 'tickroom';
import { camera } from './stage';

type Sound = [
  wave: OscillatorType | 'noise',
  fromHz: number,
  toHz: number,
  seconds: number,
  gain: number,
];

const SOUNDS = {
  shot: ['noise', 5000, 300, 0.14, 0.35],
  launch: ['noise', 500, 2500, 0.45, 0.5],
  boom: ['noise', 1200, 40, 1, 1.6],
  shatter: ['noise', 8000, 900, 0.4, 0.4],
  land: ['noise', 500, 80, 0.15, 0.5],
  jump: ['sine', 180, 320, 0.12, 0.1],
  pad: ['sine', 150, 900, 0.5, 0.3],
  build: ['triangle', 200, 800, 0.25, 0.3],
  reload: ['square', 260, 90, 0.1, 0.06],
  wound: ['sawtooth', 150, 60, 0.2, 0.18],
  body: ['triangle', 1100, 1000, 0.07, 0.25],
  head: ['triangle', 1800, 1900, 0.18, 0.3],
  kill: ['triangle', 660, 1760, 0.4, 0.35],
} satisfies Record<string, Sound>;

let audio: AudioContext | undefined;
let noise: AudioBuffer;

/** A browser allows sound only after a click. */
export function allowSound(): void {
  if (audio) return;
  audio = new AudioContext();
  noise = audio.createBuffer(1, audio.sampleRate, audio.sampleRate);
  noise.copyToChannel(
    Float32Array.from({ length: noise.length }, () => Math.random() * 2 - 1),
    0,
  );
}

/** With `at`, it comes from that side, and is quieter from afar. */
export function play(name: keyof typeof SOUNDS, at: Vec3 = camera.position): void {
  if (!audio) return;
  const [wave, fromHz, toHz, seconds, gain]: Sound = SOUNDS[name];
  const offset = camera.worldToLocal(new Vector3().copy(at));
  const end = audio.currentTime + seconds;

  const source =
    wave === 'noise'
      ? new AudioBufferSourceNode(audio, { buffer: noise })
      : new OscillatorNode(audio, { type: wave });
  const filter = new BiquadFilterNode(audio, { frequency: 6000 });
  const { frequency } = source instanceof OscillatorNode ? source : filter;
  frequency.setValueAtTime(fromHz, audio.currentTime).exponentialRampToValueAtTime(toHz, end);

  const volume = new GainNode(audio);
  volume.gain.setValueAtTime(gain / (1 + offset.length() / 5), audio.currentTime);
  volume.gain.exponentialRampToValueAtTime(0.001, end);
  const side = new StereoPannerNode(audio, { pan: offset.x / (offset.length() + 2) });

  source.connect(filter).connect(volume).connect(side).connect(audio.destination);
  source.start();
  source.stop(end);
}
