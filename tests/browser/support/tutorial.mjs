// Follows docs/tutorial.md as a reader would: writes its files, makes its edits and runs its commands.

import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newShell } from './install.mjs';
import { BINARY, edit, ROOT, run, temporaryFolder } from './tickroom.mjs';

/** The numbered sections, each as its blocks of code. */
export function readSections() {
  const sections = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8').split(/^## \d+\. /m);
  const blocksOf = (text) => [...text.matchAll(/^```(\w+)\n(.*?)\n```$/gms)];
  return sections
    .slice(1)
    .map((text) => blocksOf(text).map(([, language, code]) => ({ language, code })));
}

export class Reader {
  #shell;
  #folder = '.';
  #server;

  constructor(t) {
    const bin = temporaryFolder();
    symlinkSync(BINARY, join(bin, 'tickroom'));
    this.#shell = newShell(bin);
    t.after(() => this.#server?.stop());
  }

  get #path() {
    return join(this.#shell.home, this.#folder);
  }

  /** Gives what the commands printed. */
  async follow(blocks) {
    let printed = '';
    for (const { language, code } of blocks) {
      if (language !== 'sh') write(this.#path, language, code);
      else for (const command of code.split('\n')) printed += (await this.type(command)) ?? '';
    }
    return printed;
  }

  async type(command) {
    const [program, ...args] = command.split(' ');
    if (program === 'cd') return void (this.#folder = args[0]);
    if (!/^tickroom (dev|serve)/.test(command)) return this.#shell.run(command, this.#folder);

    await this.#server?.stop('SIGINT');
    // The reader's port may be taken here.
    this.#server = await run([...args, '--listen', '127.0.0.1:0'], BINARY, { cwd: this.#path });
    [, this.url] = await this.#server.printed(/(http:\S+\/crown\/)\s/);
  }
}

/** A block's first line is a comment that names its file. */
function write(folder, language, code) {
  const [title, ...lines] = code.split('\n');
  const [file] = title.match(/[\w.]+\.\w+/);
  if (language !== 'diff') return writeFileSync(join(folder, file), `${code}\n`);
  const without = (sign) =>
    lines
      .filter((line) => !line.startsWith(sign))
      .map((line) => line.slice(1))
      .join('\n');
  edit(folder, file, without('+'), without('-'));
}
