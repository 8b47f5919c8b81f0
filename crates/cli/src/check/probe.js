// Runs in a page that `tickroom check` visits, ahead of the page's own scripts. It watches
// `globalThis.tickroom`, and `visitor.rs` reads what it has seen.

(() => {
  const seen = {
    room: null,
    seat: null,
    seatedMs: null,
    trouble: null,
    drops: 0,
    hasFinished: false,
    frames: 0,
    playedMs: 0,
    longestFrameMs: 0,
  };
  const AGAIN_MS = 2000;
  const clickedAt = new WeakMap();
  let isHeld = false;
  let firstRound = 0;
  let drawnAt = null;

  function look() {
    const room = globalThis.tickroom;
    if (!room || seen.hasFinished) return;
    const isPlaying = room.status === 'playing';
    if (!isPlaying) seen.trouble = room.reason?.message ?? `its room is ${room.status}`;
    if (isPlaying) {
      seen.seatedMs ??= performance.now();
      [seen.room, seen.seat] = [room.id, room.seat];
    }
    if (seen.seatedMs === null) return;
    const { phase, number } = room.round;
    if (phase === 'live') firstRound ||= number;
    seen.hasFinished = firstRound > 0 && (phase === 'over' || number > firstRound);
    if (isHeld && !isPlaying && !seen.hasFinished) seen.drops += 1;
    isHeld = isPlaying;
  }

  function frame(now) {
    requestAnimationFrame(frame);
    if (seen.seatedMs === null) return;
    if (drawnAt !== null) {
      seen.frames += 1;
      seen.playedMs += now - drawnAt;
      seen.longestFrameMs = Math.max(seen.longestFrameMs, now - drawnAt);
    }
    drawnAt = now;
  }

  function numbersIn(value) {
    if (value instanceof Object) return Object.values(value).flatMap(numbersIn);
    return Number.isInteger(value) ? [value] : [];
  }

  /** The middle of a button that the page has marked as the way in. Its script may still be loading. */
  function nextButton() {
    const now = performance.now();
    const isDue = (button) =>
      !clickedAt.has(button) || (!globalThis.tickroom && now - clickedAt.get(button) > AGAIN_MS);
    const isNext = (button) => isDue(button) && !button.disabled && button.checkVisibility();
    const button = [...document.querySelectorAll('[data-check]')].find(isNext);
    if (!button || document.readyState !== 'complete') return null;
    clickedAt.set(button, now);
    button.scrollIntoView({ block: 'nearest', behavior: 'instant' });
    const { x, y, width, height } = button.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }

  globalThis.tickroomCheck = ({ input, command, point }) => {
    const room = globalThis.tickroom;
    if (room?.status === 'playing') {
      if (input) room.input?.(input);
      // Most of them are refused, as they should be.
      if (command) room.command?.(...command).catch(() => {});
    }
    const own = room?.roster.find(({ index }) => index === room.seat);
    return {
      ...seen,
      isUnderWay: ['countdown', 'live'].includes(room?.round.phase),
      numbers: numbersIn(own).slice(0, 256),
      button: nextButton(),
      // A touch anywhere else might follow a link, or leave the room.
      isOnCanvas: document.elementFromPoint(...point) instanceof HTMLCanvasElement,
    };
  };
  setInterval(look, 10);
  requestAnimationFrame(frame);
})();
