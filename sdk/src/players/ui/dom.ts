// Making elements, and putting them over the page.

import { STYLE } from './style';

export type Child = Node | string | false | null | undefined;

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

export function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => Boolean(child));
}

export function hint(text: string): HTMLElement {
  return make('p', { className: 'hint' }, text);
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return make('section', {}, make('h3', {}, title), ...children);
}

/** A list's item: a name over a note, and buttons that a screen reader tells apart by the name. */
export function row(name: string, note: Child, ...buttons: (HTMLElement | false)[]): HTMLElement {
  for (const button of buttons) if (button) button.ariaLabel = `${button.textContent}: ${name}`;
  const label = make('div', {}, make('bdi', {}, name), make('small', {}, note));
  return make('li', {}, label, ...buttons);
}

/** Puts `content` in `host`, out of reach of the page's styles. */
export function shelter(host: HTMLElement, style: string, ...content: Node[]): void {
  // Unlike a `style` element, this passes a page's Content-Security-Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(style);
  const root = host.shadowRoot ?? host.attachShadow({ mode: 'open' });
  root.adoptedStyleSheets = [sheet];
  root.replaceChildren(...content);
}

/** The same outside the body, which a view may replace. */
export function mount(tag: string, content: HTMLElement, style = STYLE): HTMLElement {
  const host = document.createElement(tag);
  shelter(host, style, content);
  document.documentElement.append(host);
  return host;
}

/** Typing and clicking here must not steer the game. A key that was held before still comes up. */
export function insulate(element: HTMLElement): void {
  for (const type of ['keydown', 'keypress', 'pointerdown', 'mousedown', 'click', 'wheel']) {
    element.addEventListener(type, (event) => event.stopPropagation());
  }
}
