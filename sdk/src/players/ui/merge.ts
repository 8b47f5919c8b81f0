// The sheet's account of a merge, and its way to settle what is left.

import type { Conflict, Merge } from '../types';
import { hint, make, section } from './dom';
import type { Child } from './dom';
import type { Sheet } from './sheet';
import type { PlayerTexts } from './texts';

const PREVIEW_LENGTH = 120;

export function mergeSection(texts: PlayerTexts, merge: Merge): Child {
  const lines = (['moved', 'merged', 'kept', 'stats'] as const)
    .map((what) => [texts[what], merge[what].map((key) => nameOf(texts, key)).join(', ')])
    .concat([[texts.rounds, merge.records > 0 ? String(merge.records) : '']])
    .filter(([, value]) => value !== '')
    .flatMap(([term, value]) => [make('dt', {}, term), make('dd', {}, value)]);
  return lines.length > 0 && section(texts.merge, make('dl', {}, ...lines));
}

export function conflictsSection(sheet: Sheet, texts: PlayerTexts, conflicts: Conflict[]): Child {
  const items = conflicts.map((conflict) => {
    const side = (choice: 'mine' | 'theirs', label: string): HTMLElement => {
      const button = sheet.button(label, () => conflict.resolve(choice));
      button.append(make('small', {}, preview(conflict[choice]) ?? texts.nothing));
      return button;
    };
    return make(
      'fieldset',
      {},
      make('legend', {}, nameOf(texts, conflict.key)),
      side('mine', conflict.kind === 'merge' ? texts.keepGuests : texts.keepDevices),
      side('theirs', texts.keepAccounts),
    );
  });
  return section(texts.conflicts, hint(texts.conflictsHint), ...items);
}

/** Who writes a key is nothing to a player. */
function nameOf({ keys }: PlayerTexts, key: string): string {
  return Object.hasOwn(keys, key) ? keys[key] : key.replace(/^server:/, '');
}

function inWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(inWords).join(', ') || '–';
  if (typeof value !== 'object' || value === null) return String(value);
  const members = Object.entries(value).map(([name, member]) => `${name}: ${inWords(member)}`);
  return members.join('; ') || '–';
}

function preview(value: unknown): string | undefined {
  if (value === null) return undefined;
  const text = inWords(value);
  return text.length > PREVIEW_LENGTH ? `${text.slice(0, PREVIEW_LENGTH)}…` : text;
}
