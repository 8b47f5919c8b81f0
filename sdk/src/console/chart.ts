// A line chart of a room's last two minutes.

import { make } from '../players/ui/dom';
import type { Second } from './types';
import { patch } from './ui';

const SECONDS = 120;
const HEIGHT = 100;

export interface Series {
  readonly label: string;
  readonly of: (second: Second) => number;
}

export interface Chart {
  readonly element: HTMLElement;
  show(seconds: readonly Second[]): void;
}

function shape<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string>,
): SVGElementTagNameMap[Tag] {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

/** The next of 1, 2, 5, 10 and so on. */
function ceiling(number: number): number {
  const power = 10 ** Math.floor(Math.log10(number));
  return [1, 2, 5, 10].map((step) => step * power).find((step) => step >= number)!;
}

export function chart(
  title: string,
  format: (value: number) => string,
  series: readonly Series[],
): Chart {
  const lines = series.map((_, at) => shape('path', { class: `line series-${at}` }));
  const plot = shape('svg', {
    viewBox: `0 0 ${SECONDS} ${HEIGHT}`,
    preserveAspectRatio: 'none',
    'aria-hidden': 'true',
  });
  plot.append(
    shape('path', {
      class: 'grid',
      d: `M0 0H${SECONDS}M0 ${HEIGHT / 2}H${SECONDS}M0 ${HEIGHT}H${SECONDS}`,
    }),
    ...lines.toReversed(),
  );
  const [legend, top] = [make('p', { className: 'legend' }), make('span', { className: 'top' })];
  const axis = make(
    'p',
    { className: 'axis' },
    make('span', {}, '2 minutes ago'),
    make('span', {}, 'now'),
  );
  return {
    element: make(
      'figure',
      { className: 'card chart' },
      make('figcaption', {}, title),
      legend,
      top,
      plot,
      axis,
    ),
    show(all) {
      const seconds = all.filter(({ secondsAgo }) => secondsAgo <= SECONDS);
      const most = ceiling(1.05 * Math.max(...series.flatMap(({ of }) => seconds.map(of)), 0) || 1);
      const last = seconds.at(-1);
      patch(top, format(most));
      patch(
        legend,
        series.map(({ label, of }, at) =>
          make(
            'span',
            { className: `series-${at}` },
            `${label} `,
            make('b', {}, last ? format(of(last)) : '–'),
          ),
        ),
      );
      series.forEach(({ of }, at) => {
        const points = seconds.map(
          (second) => `${SECONDS - second.secondsAgo} ${HEIGHT * (1 - of(second) / most)}`,
        );
        lines[at].setAttribute('d', points.length > 0 ? `M${points.join('L')}h0` : '');
      });
    },
  };
}
