// Chooses the language, and puts its words on the page.

import { settings } from './settings';
import { en } from './texts/en';
import { hu } from './texts/hu';
import { ro } from './texts/ro';

const CATALOGUES: Record<string, typeof en> = { en, ro, hu };
const wishes = [settings.language, ...navigator.languages.map((tag) => tag.split('-')[0])];
const language = wishes.find((wish) => Object.hasOwn(CATALOGUES, wish)) ?? 'en';

export const texts = CATALOGUES[language];
export const numeral = new Intl.NumberFormat(language).format;
export type Key = keyof typeof en.page;

export function say(key: Key, values: Record<string, string | number> = {}): string {
  return texts.page[key].replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

export function translatePage(): void {
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll<HTMLElement>('[data-text], [data-label]')) {
    const { text, label } = node.dataset;
    if (text) node.textContent = say(text as Key);
    if (label) node.title = node.ariaLabel = say(label as Key);
  }
}
