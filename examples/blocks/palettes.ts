// Five palettes. Each is a few hues, from which both its light and its dark colours follow.

import { SHAPES } from './pieces';

/** In OKLCH: the page's hue, the pieces' chroma, and their hues in the order of `SHAPES`. */
export const PALETTES = {
  meadow: { ground: 165, chroma: 0.11, hues: [200, 92, 310, 148, 18, 258, 55, 350] },
  sea: { ground: 235, chroma: 0.1, hues: [195, 95, 290, 165, 30, 255, 220, 335] },
  dusk: { ground: 305, chroma: 0.12, hues: [280, 75, 325, 355, 20, 255, 48, 175] },
  clay: { ground: 65, chroma: 0.075, hues: [205, 88, 0, 130, 32, 250, 58, 310] },
  candy: { ground: 350, chroma: 0.17, hues: [205, 98, 315, 150, 10, 265, 55, 180] },
};
export type Palette = keyof typeof PALETTES;

/** Pieces differ in lightness too, for those who cannot tell the hues apart. */
const LIGHTNESS = [0.77, 0.84, 0.68, 0.76, 0.67, 0.64, 0.76, 0.72];

export function colorsOf(palette: Palette, isDark: boolean): Record<string, string> {
  const { chroma, hues } = PALETTES[palette];
  const color = (index: number) =>
    `oklch(${LIGHTNESS[index] - (isDark ? 0.03 : 0)} ${chroma} ${hues[index]})`;
  return Object.fromEntries(SHAPES.map((shape, index) => [shape, color(index)]));
}
