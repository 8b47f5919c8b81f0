// The player's choices, which this browser keeps, and the form that changes them.

import { element, type BlocksRoom } from './page';
import { PALETTES, colorsOf, type Palette } from './palettes';

const KEY = 'blocks.settings';
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

export const settings = {
  name: '',
  language: '',
  palette: 'meadow' as Palette,
  theme: 'auto',
  sound: true,
  bar: false,
};
export let colors: Record<string, string>;

try {
  Object.assign(settings, JSON.parse(localStorage.getItem(KEY) ?? '{}'));
} catch {
  // Storage is denied, or holds something else: the defaults stand.
}
if (!Object.hasOwn(PALETTES, settings.palette)) settings.palette = 'meadow';

function apply(): void {
  const isDark = settings.theme === 'auto' ? prefersDark.matches : settings.theme === 'dark';
  const { style } = document.documentElement;
  colors = colorsOf(settings.palette, isDark);
  style.colorScheme = isDark ? 'dark' : 'light';
  style.setProperty('--hue', String(PALETTES[settings.palette].ground));
  element<HTMLMetaElement>('tint').content = getComputedStyle(document.body).backgroundColor;
  element('bar').hidden = !settings.bar;
  element('mute').ariaPressed = String(!settings.sound);
}
apply();
prefersDark.addEventListener('change', apply);

function change(values: Partial<typeof settings>): void {
  Object.assign(settings, values);
  apply();
  try {
    localStorage.setItem(KEY, JSON.stringify(settings));
  } catch {
    // The choice lasts as long as the page.
  }
}

export function startSettings(room: BlocksRoom): void {
  const dialog = element<HTMLDialogElement>('settings');
  element('open').addEventListener('click', () => dialog.showModal());
  element('mute').addEventListener('click', () => change({ sound: !settings.sound }));

  const shown = { ...settings, language: document.documentElement.lang };
  for (const field of dialog.querySelectorAll<HTMLInputElement>('[name]')) {
    const key = field.name as keyof typeof settings;
    const property = field.type === 'checkbox' ? 'checked' : 'value';
    Object.assign(field, { [property]: shown[key] });
    field.addEventListener('change', () => change({ [key]: field[property] }));
  }

  // `openRoom` takes the name and the SDK's texts once, so a change to either opens it again.
  const { name, language } = settings;
  dialog.addEventListener('close', () => {
    if (settings.name === name && settings.language === language) return;
    history.replaceState(history.state, '', room.invitation);
    if (settings.name !== name) room.leave();
    location.reload();
  });
}
