// Timing a call inside a page, by the page's own clock.

/** Runs in the page. Its clock is coarse, so a call that gives no promise is repeated for a while. */
async function stopwatch(call, given) {
  const began = performance.now();
  const answer = call(given);
  if (answer instanceof Promise) return answer.then(() => performance.now() - began);
  let count = 1;
  for (; performance.now() - began < 5; count++) call(given);
  return (performance.now() - began) / count;
}

export function measure(page, call, given) {
  return page.evaluate(`(${stopwatch})(${call}, ${JSON.stringify(given)})`);
}

/** Times calls in one page. A call may come after a function, also run there, that gives its argument. */
export async function timeIn(page, watch, calls, given) {
  for (const [name, steps] of Object.entries(calls)) {
    const [call, prepare] = [steps].flat().reverse();
    await watch.collect(`sdk ${name}`, async () =>
      measure(page, call, prepare ? await page.evaluate(prepare, given) : given),
    );
  }
}

/** Times a call in a new page each time. `open` gives that page, whose `given` is the argument. */
export function timeAfresh(watch, name, open, call, leave = () => globalThis.room?.leave()) {
  return watch.collect(`sdk ${name}`, async () => {
    const page = await open();
    const took = await measure(page, call, page.given);
    await page.evaluate(leave);
    await page.context().close();
    return took;
  });
}
