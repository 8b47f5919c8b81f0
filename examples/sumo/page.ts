// What the parts of the page have in common.

export function sideColor(seat: number): string {
  return seat % 2 ? '#3d8bfd' : '#f0483e';
}

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}
