// Follows docs/tutorial.md as a reader would: writes its files, makes its edits and runs its commands.

import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { BINARY, edit, ROOT, run, temporaryFolder } from './tickroom.mjs';

/** The numbered sections, each as its blocks of code. */
export function readSections() {
  const sections = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8').split(/^## \d+\. /m);
  const blocksOf = (text) => [...text.matchAll(/^```(\w+)\n(.*?)\n```$/gms)];
  return sections
    .slice(1)
    .map((text) => blocksOf(text).map(([, language, code]) => ({ language, code })));
}

/** It changes the process's working folder, as the reader's `cd` does. */
export class Reader {
  #server;

  constructor(t) {
    process.chdir(temporaryFolder());
    t.after(() => this.#server?.stop());
  }

  async follow(blocks) {
    for (const { language, code } of blocks) {
      if (language !== 'sh') write(language, code);
      else for (const line of code.split('\n')) await this.#type(line.split(' '));
    }
  }

  async #type([program, ...args]) {
    if (program === 'cd') return process.chdir(args[0]);
    if (program === 'mkdir') return mkdirSync(args[0]);
    if (!['dev', 'serve'].includes(args[0])) {
      return promisify(execFile)({ tickroom: BINARY, node: process.execPath }[program], args);
    }
    await this.#server?.stop('SIGINT');
    // The reader's port may be taken here.
    this.#server = await run([...args, '--listen', '127.0.0.1:0']);
    [, this.url] = await this.#server.printed(/(http:\S+\/crown\/)\s/);
  }
}

/** A block's first line is a comment that names its file. */
function write(language, code) {
  const [title, ...lines] = code.split('\n');
  const [file] = title.match(/[\w.]+\.\w+/);
  if (language !== 'diff') return writeFileSync(file, `${code}\n`);
  const without = (sign) =>
    lines
      .filter((line) => !line.startsWith(sign))
      .map((line) => line.slice(1))
      .join('\n');
  edit('.', file, without('+'), without('-'));
}
