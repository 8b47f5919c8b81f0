// A solo room: one run after another on a stage.

import type { RoomError } from '../client/error';
import type { OpenRoom } from '../client/room';
import { fromHex } from '../client/wasm';
import { encode, readText } from '../runtime/values';
import { deal } from './boards';
import { recordPointer } from './pointer';
import { OpenRun } from './run';
import type { Entry } from './run';
import { Showing } from './showing';
import type { Act, Stage } from './stage';
import type { Signature, SoloOptions, Verdict } from './types';
import { textsOf } from './ui/texts';
import type { Venue } from './venue';

/** A slow network does not keep a player from playing for longer than this. */
const TICKET_MS = 3000;

export class Soloist implements Act {
  run!: OpenRun;

  readonly #venue: Venue;
  readonly #stage: Stage;
  readonly #options: SoloOptions;
  #room!: OpenRoom & { run: OpenRun; paused: boolean };
  #showing: Showing | undefined;
  #restarting: Promise<void> | undefined;
  /** Whether the screen has been cleared since the run was last drawn. */
  #isCleared = false;
  /** Set while the run waits for any other. */
  #restingInput: readonly number[] | undefined;

  private constructor(venue: Venue, stage: Stage, options: SoloOptions) {
    [this.#venue, this.#stage, this.#options] = [venue, stage, options];
  }

  static async start(venue: Venue, stage: Stage, options: SoloOptions): Promise<Soloist> {
    const soloist = new Soloist(venue, stage, options);
    soloist.#begin(await soloist.#fetchEntry());
    return soloist;
  }

  enter(room: OpenRoom): void {
    const [venue, stage] = [this.#venue, this.#stage];
    this.#room = Object.assign(room, {
      id: 'solo',
      run: this.run,
      paused: false,
      submit: (signature?: Signature) => this.submit(signature),
      restart: () =>
        (this.#restarting ??= this.#restart().finally(() => (this.#restarting = undefined))),
      rewatch: (file?: Uint8Array) => this.#rewatch(file),
    });
    venue.emit('leaving');
    venue.soloist = this;
    stage.signal.addEventListener('abort', () => venue.soloist === this && venue.emit('leaving'));
    if (this.#options.pointer) {
      recordPointer(this.#options.pointer, stage.signal, (...point) => {
        if (stage.pass() === this && !this.#room.paused) stage.engine.exports.point(...point);
      });
    }
    this.#takeStage();
  }

  submit(signature?: Signature): Promise<Verdict> {
    return this.run.submit(signature);
  }

  advance(ms: number): void {
    if (!this.#isHeld) this.#stage.engine.exports.advance(ms);
  }

  draw(): void {
    const { engine, screen } = this.#stage;
    for (let length; (length = engine.exports.take_talk()) > 0;)
      screen.hear(engine.takeBytes(length));
    engine.exports.draw_run(Number(this.#isCleared));
    this.#isCleared = false;
  }

  drawn(): void {
    const { engine } = this.#stage;
    const outcome = engine.exports.outcome();
    const [score, settled] = [outcome === 0 ? null : engine.takeNumbers()(), outcome === 2];
    if (score === this.run.score && settled === this.run.settled) return;
    Object.assign(this.run, { score, settled, ended: true });
    this.#announce();
  }

  setInput(values: readonly number[]): void {
    // A view may say in every frame that nothing is pressed.
    this.#restingInput = this.#restingInput?.every((value, at) => value === values[at])
      ? this.#restingInput
      : undefined;
    this.#stage.engine.exports.set_input();
  }

  command(command: number): number {
    const { exports } = this.#stage.engine;
    if (exports.outcome() > 0) throw this.#venue.error('run-over', 'The run is over.');
    this.#restingInput = undefined;
    return exports.command(command);
  }

  get #isHeld(): boolean {
    return this.#room.paused || this.#restingInput !== undefined || this.#venue.curtains > 0;
  }

  async #fetchEntry(): Promise<Entry> {
    const [venue, { build, isRanked }] = [this.#venue, this.#stage.engine.rules!];
    const unranked = (cause?: RoomError): Entry => {
      const why = cause ? venue.explain(cause) : 'The game has no board for it.';
      return { error: venue.error('unranked', `This run is unranked. ${why}`, cause) };
    };
    if (!isRanked && !this.#options.board) return unranked();
    const late = new Promise<never>((_, reject) => {
      setTimeout(
        reject,
        TICKET_MS,
        venue.error('unreachable', 'The server did not answer in time.'),
      );
    });
    try {
      const { outbox } = await Promise.race([venue.account(), late]);
      // That run may be judged just after this ticket is dealt.
      const { lastName } = outbox;
      const ticket = await Promise.race([deal(venue, this.#options.board, build), late]);
      return { ticket: { ...ticket, lastName: lastName ?? ticket.lastName }, outbox };
    } catch (error) {
      if ((error as RoomError).code === 'no-board') throw error;
      return unranked(error as RoomError);
    }
  }

  #begin(entry: Entry): void {
    const [venue, { engine }] = [this.#venue, this.#stage];
    const seed =
      'ticket' in entry
        ? fromHex(entry.ticket.roomSeed)
        : crypto.getRandomValues(new Uint8Array(32));
    try {
      const shape = { ...engine.game.shapes.options, name: 'options' };
      engine.giveNumbers([...seed, ...encode(shape, this.#options.options ?? {})]);
    } catch (cause) {
      throw venue.error('bad-options', (cause as Error).message, cause);
    }
    if (engine.exports.start() === 0) {
      const failure = engine.takeNumbers();
      throw venue.error(readText(failure), readText(failure));
    }
    if (this.#options.waitForInput) this.#restingInput = encode(engine.game.shapes.input, {});
    const runway = {
      serialize: () => engine.takeBytes(engine.exports.serialize()).slice(),
      settle: () => this.run === run && this.#settle(),
      onChange: () => this.#announce(),
    };
    const run = (this.run = new OpenRun(venue, entry, runway));
    if (run.error?.cause) venue.notice(textsOf(venue.site).unrankedRun);
  }

  #settle(): void {
    if (this.#showing) return;
    this.#stage.engine.exports.settle();
    this.#stage.draw();
    this.drawn();
  }

  #takeStage(): void {
    this.#showing?.dismiss();
    this.#showing = undefined;
    Object.assign(this.#room, {
      run: this.run,
      seat: 0,
      replay: null,
      epoch: this.#room.epoch + 1,
    });
    this.#stage.put(this);
    this.#announce();
  }

  #announce(): void {
    this.#stage.screen.notify();
    this.#venue.emit('run');
  }

  async #restart(): Promise<void> {
    const stage = this.#stage;
    this.#venue.emit('leaving');
    const entry = await this.#fetchEntry();
    if (stage.signal.aborted) return;
    const cause = 'error' in entry ? (entry.error.cause as RoomError | undefined) : undefined;
    // Between two runs a reload costs nothing.
    if (cause?.code === 'build-changed' && this.#options.reload !== false)
      return stage.screen.close(cause);
    // The old run may have ended while the ticket was on its way.
    this.#venue.emit('leaving');
    this.run.retire();
    this.#begin(entry);
    this.#room.paused = false;
    this.#takeStage();
    // What the player is holding down, they go on holding.
    if (this.#room.status === 'playing') this.#room.input({});
  }

  #rewatch(file: Uint8Array | undefined): void {
    this.#settle();
    if (!this.run.ended)
      throw this.#venue.error('unfinished', 'A replay can be shown once the run is over.');
    const link = (!file && this.run.verdict?.link) || null;
    const show = { file: file ?? this.run.serialize(), isFilm: false, link, seat: 0 };
    const showing = new Showing(this.#venue, this.#stage, this.#options, show, () => {
      this.#stage.engine.exports.end_showing();
      this.#isCleared = true;
      this.#takeStage();
    });
    this.#showing?.dismiss();
    (this.#showing = showing).enter(this.#room);
  }
}
