// Finding the parts of `index.html`, and copying its templates.

export function find<T extends HTMLElement>(selector: string, within: ParentNode = document): T {
  return within.querySelector(selector) as T;
}

export function copyTemplate<T extends HTMLElement>(id: string): T {
  const { content } = find<HTMLTemplateElement>(`template#${id}`);
  return document.importNode(content.firstElementChild as T, true);
}

/** Leaves text that is right alone, so that it can be selected and costs no layout. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}
