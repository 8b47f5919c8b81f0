// Holds what a page was told against what the server has stored, as its owner reads that.

/** A round's result must be in its player's records, and no round may be there twice. */
export class Results {
  #announced = new Map();
  /** The server keeps only the newest records, so they are gathered at each audit. */
  #stored = new Map();
  #rewoundAt = [];

  get count() {
    return this.#announced.size;
  }

  note(result) {
    this.#announced.set(describe(result), result);
  }

  /** A rollback has returned the room to an earlier save, so its rounds' numbers come again. */
  noteRewind() {
    this.#rewoundAt.push(Date.now());
  }

  /** Gives the faults. `readRecords` is called after what has been announced is fixed. */
  async audit(readRecords) {
    const announced = [...this.#announced.keys()];
    const { rounds, recent } = await readRecords();
    for (const record of recent) this.#stored.set(JSON.stringify(record), record);
    const stored = [...this.#stored.values()];

    const known = new Set(stored.map(describe));
    const faults = announced.filter((told) => !known.has(told)).map((told) => `lost ${told}`);
    const seen = new Set();
    for (const { room, round, endedAt } of stored) {
      const rewinds = this.#rewoundAt.filter((at) => at < endedAt).length;
      const key = `round ${round} of ${room}, after ${rewinds} rewinds`;
      if (seen.has(key)) faults.push(`doubled ${key}`);
      seen.add(key);
    }
    if (rounds !== stored.length) faults.push('its total of rounds is not that of its records');
    return faults;
  }
}

function describe({ room, round, place, score }) {
  return `round ${round} of ${room}, in place ${place} with ${score}`;
}

/** A verdict's run must be stored once, and the best of them be on the board. */
export class Verdicts {
  #told = new Map();

  get count() {
    return this.#told.size;
  }

  note(verdict) {
    this.#told.set(verdict.replay, verdict);
  }

  async audit(server, game) {
    const told = [...this.#told.values()];
    const stored = new Map();
    for (let query = ''; query !== null;) {
      const { replays, next } = await server.owner(`GET /games/${game}/replays${query}`);
      for (const { id, score } of replays) stored.set(id, score);
      query = next && `?before=${next}`;
    }
    const { entries } = await server.owner(`GET /games/${game}/scores/best`);

    const lost = told.filter(({ replay, score }) => stored.get(replay) !== score);
    const faults = lost.map(({ replay }) => `lost run ${replay}`);
    // One more may be stored whose verdict is on its way.
    if (stored.size > this.count + 1) faults.push('more runs are stored than were submitted');
    const best = Math.max(...told.map(({ score }) => score));
    if (entries.length > 1) faults.push('its board has more than one entry for one player');
    if ((entries[0]?.score ?? 0) < best) faults.push(`its board has lost the score ${best}`);
    return faults;
  }
}
