// The canvases: one's own well with its previews, and a small well for each rival.

import { element, everyFrame, setText, type BlocksRoom, type Board } from './page';
import { SNAKE, cellsOf, fresh, landed, shapeAt, type Piece, type Shape } from './pieces';
import { colors, settings } from './settings';
import { EMPTY, WIDTH, type Cell } from './pile';
import { numeral } from './words';

type Pen = CanvasRenderingContext2D;

const GLOW_MS = 450;
const shown = new WeakMap<HTMLElement, string>();

/** Paints in cells, from the bottom left, unless the canvas already shows `subject`. */
function paint(target: HTMLElement, columns: number, subject: unknown, draw: (pen: Pen) => void) {
  const canvas = target as HTMLCanvasElement;
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  const key = JSON.stringify([width, height, settings.palette, colors.I, subject]);
  if (shown.get(canvas) === key) return;
  shown.set(canvas, key);
  Object.assign(canvas, { width, height });
  const pen = canvas.getContext('2d')!;
  pen.setTransform(width / columns, 0, 0, -width / columns, 0, height);
  draw(pen);
}

function drawCells(pen: Pen, cells: Cell[], shape: string): void {
  pen.fillStyle = colors[shape];
  pen.beginPath();
  for (const { x, y } of cells) {
    pen.roundRect(x + 0.04, y + 0.04, 0.92, 0.92, shape === SNAKE ? 0.38 : 0.18);
  }
  pen.fill();
}

function drawPiece(pen: Pen, piece: Piece): void {
  drawCells(pen, cellsOf(piece), piece.shape);
  if (piece.shape !== SNAKE) return;
  pen.fillStyle = '#223';
  pen.beginPath();
  for (const eye of [0.33, 0.67]) pen.roundRect(piece.x + eye - 0.07, piece.y + 0.4, 0.14, 0.24, 1);
  pen.fill();
}

const fallingIn = (board?: Board) =>
  board?.state === 'playing' && board.dealt > 0 ? board.piece : undefined;

function drawBoard(pen: Pen, pile = '', piece?: Piece): void {
  [...pile].forEach((shape, index) => {
    if (shape === EMPTY) return;
    drawCells(pen, [{ x: index % WIDTH, y: Math.floor(index / WIDTH) }], shape);
  });
  if (piece) drawPiece(pen, piece);
}

/** Each shape is centred in a slot six cells wide and three high. */
function drawPreviews(id: string, shapes: Shape[]): void {
  paint(element(id), 6, shapes, (pen) => {
    shapes.toReversed().forEach((shape, slot) => {
      const piece = fresh(shape);
      const middle = (axis: 'x' | 'y') => {
        const values = cellsOf(piece).map((cell) => cell[axis]);
        return (Math.min(...values) + Math.max(...values) + 1) / 2;
      };
      const x = piece.x + 3 - middle('x');
      drawPiece(pen, { ...piece, x, y: piece.y + 3 * slot + 2 - middle('y') });
    });
  });
}

function drawRivals(room: BlocksRoom): void {
  const list = element('rivals');
  const rivals = room.roster.filter((seat) => seat.index !== room.seat && seat.body !== null);
  const card = element<HTMLTemplateElement>('rival').content;
  while (list.children.length < rivals.length) list.append(card.firstElementChild!.cloneNode(true));
  while (list.children.length > rivals.length) list.lastElementChild!.remove();
  list.dataset.crowd = rivals.length > 8 ? 'many' : rivals.length > 3 ? 'some' : 'few';

  rivals.forEach((seat, index) => {
    const item = list.children[index];
    const [canvas, name, score] = item.children;
    const board = room.get(seat.body);
    const piece = fallingIn(board);
    item.classList.toggle('faded', seat.away || board?.state === 'out');
    setText(name, seat.name);
    setText(score, numeral(seat.score));
    paint(canvas as HTMLElement, WIDTH, [board?.pile, piece], (pen) =>
      drawBoard(pen, board?.pile, piece),
    );
  });
}

export function startDrawing(room: BlocksRoom): void {
  let cleared = { rows: [] as number[], at: -Infinity };
  room.on('locked', ({ rows, confirms }) => {
    if (!confirms && rows.length > 0) cleared = { rows: [...rows], at: performance.now() };
  });

  everyFrame(() => {
    drawRivals(room);
    const { me } = room;
    if (!me) return;
    const piece = fallingIn(me);
    const glow = Math.max(0, 1 - (performance.now() - cleared.at) / GLOW_MS);
    paint(element('well'), WIDTH, [me.pile, piece, glow], (pen) => {
      pen.globalAlpha = 0.25;
      if (piece) drawCells(pen, cellsOf(landed(me.pile, piece)), piece.shape);
      pen.globalAlpha = 1;
      drawBoard(pen, me.pile, piece);
      pen.globalAlpha = 0.7 * glow;
      pen.fillStyle = colors.O;
      for (const y of cleared.rows) pen.fillRect(0, y + (1 - glow) / 2, WIDTH, glow);
    });
    const coming = me.state === 'playing' ? [0, 1, 2] : [];
    const next = coming.map((ahead) => shapeAt(me.seed, me.dealt + ahead));
    drawPreviews('next', next);
    drawPreviews('held', me.held === 'none' ? [] : [me.held]);
    element('held').classList.toggle('faded', me.hasSwapped);
  });
}
