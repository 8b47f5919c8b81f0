// Stands in for a test's context, so that a benchmark can use the browser tests' helpers.

/** Stops afterwards what `measure` has started. */
export async function inScope(measure) {
  const stops = [];
  try {
    return await measure({ after: (stop) => stops.unshift(stop) });
  } finally {
    for (const stop of stops) await stop();
  }
}
