// What the parts of the view have in common.

import type { Vec } from 'tickroom';
import type { Room } from 'tickroom/client';
import type { game } from './game';

export type HordeRoom = Room<typeof game>;
export type Pen = CanvasRenderingContext2D;

export const TURN = 2 * Math.PI;

const COLORS = [
  '#5cc8ff',
  '#ffd65a',
  '#ff8fc7',
  '#f2f5ff',
  '#ffa45c',
  '#52e3d6',
  '#9aa8ff',
  '#d4ff6b',
  '#d9a3ff',
];

/** The point of the map that is in the middle of the window, and CSS pixels to the metre. */
export const camera = { at: { x: 0, y: 0 }, scale: 1 };

export function toWindow({ x, y }: Vec): Vec {
  return {
    x: (x - camera.at.x) * camera.scale + innerWidth / 2,
    y: (y - camera.at.y) * camera.scale + innerHeight / 2,
  };
}

export function seatColor(seat: number): string {
  return COLORS[seat % COLORS.length];
}

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** A canvas that is not on the page, for what is drawn once and copied often. */
export function newSheet(width: number, height: number): Pen {
  return Object.assign(document.createElement('canvas'), { width, height }).getContext('2d')!;
}

export function disc(pen: Pen, at: Vec, radius: number, color: string | CanvasGradient): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(at.x, at.y, radius, 0, TURN);
  pen.fill();
}

export function ring(pen: Pen, at: Vec, radius: number, color: string, fraction = 1): void {
  pen.strokeStyle = color;
  pen.lineWidth = 0.13;
  pen.beginPath();
  pen.arc(at.x, at.y, radius, -TURN / 4, -TURN / 4 + TURN * fraction);
  pen.stroke();
}

/** `color` has six digits, so that two more can make it clear. */
export function glow(pen: Pen, at: Vec, radius: number, color: string, alpha: string): void {
  const light = pen.createRadialGradient(at.x, at.y, 0, at.x, at.y, radius);
  light.addColorStop(0, color + alpha);
  light.addColorStop(1, `${color}00`);
  disc(pen, at, radius, light);
}
