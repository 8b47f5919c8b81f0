// A `tickroom testing` process, asked one thing at a time. Node cannot wait for a pipe without
// returning to its event loop, so a worker holds the pipes and this thread waits for the worker.

import { binaryPath } from './binary';

interface Port {
  postMessage(line: string): void;
  on(event: 'message', listener: (line: string) => void): void;
}

interface Stream {
  write(text: string): void;
  on(event: string, listener: (text: string) => void): void;
}

interface Errand {
  readonly binary: string;
  readonly folder: string;
  readonly port: Port;
  /** Counts the answers. */
  readonly bell: Int32Array;
}

/** The little that is used of Node, so that a game needs no @types/node. */
declare const process: {
  getBuiltinModule(id: 'node:worker_threads'): {
    readonly workerData: Errand;
    readonly MessageChannel: new () => Record<'port1' | 'port2', Port>;
    readonly Worker: new (source: string, options: object) => { unref(): void };
    receiveMessageOnPort(port: Port): { message: string } | undefined;
  };
  getBuiltinModule(id: 'node:child_process'): {
    spawn(program: string, args: string[]): Stream & Record<'stdin' | 'stdout' | 'stderr', Stream>;
  };
  getBuiltinModule(id: 'node:readline'): { createInterface(options: object): Stream };
};

/** Runs in the worker, from its text, so it can use nothing else of this module. */
function relay(): void {
  const { binary, folder, port, bell } = process.getBuiltinModule('node:worker_threads').workerData;
  const child = process.getBuiltinModule('node:child_process').spawn(binary, ['testing', folder]);
  const answer = (line: string): void => {
    port.postMessage(line);
    Atomics.add(bell, 0, 1);
    Atomics.notify(bell, 0);
  };
  let complaint = '';
  let last: string | undefined;
  const end = (error: string): void => {
    if (last === undefined) answer((last = JSON.stringify({ error })));
  };
  const lines = process.getBuiltinModule('node:readline').createInterface({ input: child.stdout });
  lines.on('line', answer);
  child.stderr.on('data', (text) => (complaint += text));
  child.stdin.on('error', () => {});
  child.on('error', (error) => end(`Cannot run ${binary}; set TICKROOM_BIN to its path. ${error}`));
  child.on('close', () => end(`${binary} has ended. ${complaint}`));
  port.on('message', (line) =>
    last === undefined ? child.stdin.write(`${line}\n`) : answer(last),
  );
}

/** The process ends with this one, and does not keep it alive. */
export class Channel {
  readonly #threads = process.getBuiltinModule('node:worker_threads');
  readonly #bell = new Int32Array(new SharedArrayBuffer(4));
  readonly #port: Port;
  #taken = 0;

  constructor(folder: string) {
    const { port1, port2: port } = new this.#threads.MessageChannel();
    const workerData: Errand = { binary: binaryPath(), folder, port, bell: this.#bell };
    const options = { eval: true, execArgv: [], workerData, transferList: [port] };
    new this.#threads.Worker(`(${relay})()`, options).unref();
    this.#port = port1;
  }

  /** Throws an answer that is an error. */
  take<T>(): T {
    // A bell for the answer before may ring late.
    while (Atomics.load(this.#bell, 0) === this.#taken) Atomics.wait(this.#bell, 0, this.#taken);
    this.#taken += 1;
    const answer = JSON.parse(this.#threads.receiveMessageOnPort(this.#port)!.message);
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  ask<T>(request: object): T {
    this.#port.postMessage(JSON.stringify(request));
    return this.take();
  }
}
