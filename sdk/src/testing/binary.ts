// Where the `tickroom` binary is, for code that runs in Node.

/** The little that is used of Node, so that a game needs no @types/node. */
declare const process: {
  readonly arch: string;
  readonly platform: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  getBuiltinModule(id: 'node:module'): {
    createRequire(from: string): { resolve(specifier: string): string };
  };
};

/** TICKROOM_BIN, else the binary that npm installed with this package, else `tickroom` on PATH. */
export function binaryPath(): string {
  return process.env.TICKROOM_BIN || packagedBinary() || 'tickroom';
}

/** The npm package that has the binary for this machine. */
export function platformPackage(): string {
  return `@tickroom/${process.platform}-${process.arch}`;
}

/** A game's copy of this package in `.tickroom/sdk` has none. */
export function packagedBinary(): string | undefined {
  const file = process.platform === 'win32' ? 'tickroom.exe' : 'tickroom';
  const { resolve } = process.getBuiltinModule('node:module').createRequire(import.meta.url);
  try {
    return resolve(`${platformPackage()}/${file}`);
  } catch (error) {
    if ((error as { code?: string }).code === 'MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}
