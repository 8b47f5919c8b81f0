// What can be set, and how the tab remembers it through a reload.

import type { Conditions } from './pipe';

export const PLAYERS = [1, 2, 3, 4];

export const DIALS = [
  { key: 'delayMs', label: 'Round-trip delay', unit: ' ms', max: 600, step: 5 },
  { key: 'jitterMs', label: 'Jitter', unit: ' ms', max: 200, step: 5 },
  { key: 'lossPercent', label: 'Loss', unit: '%', max: 20, step: 0.5 },
] as const;

export const PRESETS = {
  Perfect: { delayMs: 0, jitterMs: 0, lossPercent: 0 },
  Broadband: { delayMs: 30, jitterMs: 5, lossPercent: 0 },
  'Busy Wi-Fi': { delayMs: 50, jitterMs: 40, lossPercent: 1 },
  Overseas: { delayMs: 150, jitterMs: 20, lossPercent: 0 },
  Mobile: { delayMs: 150, jitterMs: 20, lossPercent: 2 },
  Awful: { delayMs: 300, jitterMs: 20, lossPercent: 10 },
} satisfies Record<string, Conditions>;

export interface Settings {
  readonly room: string;
  /** By player, for those who have a pane. */
  readonly links: Readonly<Record<number, Conditions | undefined>>;
  /** The player whose link the sliders set, or null for everyone's. */
  readonly target: number | null;
}

const KEY = `tickroom:${location.pathname}`;

export function loadSettings(): Settings {
  const fresh = { room: newRoomName(), links: { 1: PRESETS.Perfect, 2: PRESETS.Perfect } };
  const settings = { ...fresh, target: null, ...JSON.parse(sessionStorage.getItem(KEY) ?? '{}') };
  return { ...settings, room: new URLSearchParams(location.search).get('room') || settings.room };
}

export function saveSettings(settings: Settings): void {
  sessionStorage.setItem(KEY, JSON.stringify(settings));
}

/** Not one name for every tab: the seats that are held for a closed tab could fill that room. */
export function newRoomName(): string {
  return `feel-${Math.random().toString(36).slice(2, 8)}`;
}

export function describe({ delayMs, jitterMs, lossPercent }: Conditions): string {
  const parts = [
    delayMs && `${delayMs} ms`,
    jitterMs && `${jitterMs} ms jitter`,
    lossPercent && `${lossPercent}% loss`,
  ];
  return parts.filter(Boolean).join(', ');
}
