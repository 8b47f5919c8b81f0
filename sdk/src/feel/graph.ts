// Draws one metric of one player: its latest figure, and its history with the newest on the right.

import { copyTemplate, find, setText } from './dom';
import { SPAN_MS } from './history';
import type { Sample } from './history';
import { scaleFor, short } from './metrics';
import type { Metric, Scale } from './metrics';

const [GRID, FAINT, BAD] = ['#ffffff1f', '#98a2b8', '#ff6470'];

/** Keeps a line at either end of the scale whole. */
const MARGIN_PX = 2;

export class Graph {
  readonly element = copyTemplate('graph');

  readonly #metric: Metric;
  readonly #color: string;
  readonly #canvas = find<HTMLCanvasElement>('canvas', this.element);

  constructor(metric: Metric, color: string) {
    this.#metric = metric;
    this.#color = color;
    this.element.title = metric.help;
    this.element.ariaLabel = metric.name;
    setText(find('.metric', this.element), metric.name);
  }

  draw(samples: readonly Sample[]): void {
    const latest = samples.at(-1);
    if (!latest) return;
    const scale = scaleFor(this.#metric, samples);
    const [figure, unit] = this.#metric.reading(latest, samples);
    setText(find('.figure', this.element), figure);
    setText(find('.unit', this.element), unit);
    setText(find('.top', this.element), short(scale.top));
    setText(find('.bottom', this.element), short(scale.bottom));
    this.#plot(samples, latest.atMs, scale);
  }

  #plot(samples: readonly Sample[], nowMs: number, { bottom, top }: Scale): void {
    const canvas = this.#canvas;
    const { clientWidth: width, clientHeight: height } = canvas;
    // Setting the size also clears it.
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext('2d')!;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const x = (sample: Sample): number => width * (1 - (nowMs - sample.atMs) / SPAN_MS);
    const y = (value: number): number =>
      MARGIN_PX + ((top - value) / (top - bottom)) * (height - 2 * MARGIN_PX);

    function trace(value: (sample: Sample) => number): Path2D {
      const path = new Path2D();
      samples.forEach((sample, index) => {
        const joins = index > 0 && !Number.isNaN(value(samples[index - 1]));
        // A path passes over a point that is NaN.
        path[joins ? 'lineTo' : 'moveTo'](x(sample), y(value(sample)));
      });
      return path;
    }

    pen.fillStyle = `${BAD}1f`;
    samples.forEach((sample, index) => {
      const [from, to] = [Math.round(x(samples[index - 1] ?? sample)), Math.round(x(sample))];
      if (sample.stalled) pen.fillRect(from, 0, to - from, height);
    });
    pen.fillStyle = GRID;
    for (const level of [0, top]) pen.fillRect(0, Math.floor(y(level)), width, 1);

    const { form, value, beside } = this.#metric;
    if (form === 'bars') {
      pen.fillStyle = this.#color;
      for (const sample of samples) {
        pen.fillRect(x(sample) - 2, y(0), 2, y(value(sample)) - y(0));
      }
      return;
    }
    pen.lineJoin = 'round';
    pen.strokeStyle = FAINT;
    if (beside) pen.stroke(trace(beside));
    const line = trace(value);
    pen.lineWidth = 1.5;
    pen.strokeStyle = this.#color;
    pen.stroke(line);
    // What is below zero is drawn again, in red.
    pen.rect(0, y(0) + 1, width, height);
    pen.clip();
    pen.strokeStyle = BAD;
    pen.stroke(line);
  }
}
