// Added to pages by `tickroom dev`: reloads the page when a save has changed it, and shows errors
// over it. `tickroom/client` leaves reloading to this script wherever it finds it.

const RETRY_MS = 500;

const STYLE = `
  section {
    position: fixed; inset: auto 0 0; z-index: 2147483647; max-height: 60vh; overflow: auto;
    padding: 12px 16px; border-top: 3px solid #f2555a; background: #1b1416f2; color: #f4eaea;
    font: 14px/1.45 system-ui, sans-serif; text-align: left; user-select: text;
  }
  h1 { margin: 0 0 8px; font-size: 15px; color: #ff9b9e; }
  pre { margin: 0; white-space: pre-wrap; font: 13px/1.4 ui-monospace, monospace; }
  button { float: right; margin-left: 8px; font: inherit; }
`;

const script = new URL(import.meta.url);
const pageVersion = script.search.slice(1);

let overlay;
let shownText;
let reloadingFor;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function show(problem, startAfresh) {
  // An error that repeats must not undo a dismissal, or a selection that is being copied.
  if (problem?.text === shownText) return;
  shownText = problem?.text;
  overlay?.remove();
  if (!problem) return;

  const dismiss = element('button', 'Dismiss');
  dismiss.addEventListener('click', () => overlay.remove());
  const panel = element('section', '');
  panel.role = 'alert';
  panel.append(dismiss);
  if (problem.afresh) {
    const afresh = element('button', 'Start afresh');
    afresh.title = 'Discards the rooms that cannot migrate';
    afresh.addEventListener('click', startAfresh);
    panel.append(afresh);
  }
  panel.append(element('h1', problem.title), element('pre', problem.text));

  // The shadow root keeps the game's styles and ours apart.
  overlay = document.createElement('tickroom-error');
  overlay.attachShadow({ mode: 'open' }).append(element('style', STYLE), panel);
  document.documentElement.append(overlay);
}

let socket;

function listen() {
  const address = new URL('dev', script);
  address.protocol = address.protocol.replace('http', 'ws');
  socket = new WebSocket(address);
  socket.addEventListener('message', (event) => {
    const { version, problem } = JSON.parse(event.data);
    // A server with no version has never built, and has no better page to offer.
    // A save of the rules alone reloads nothing, unless the rules that it mends ended the match.
    const mended = shownText !== undefined && !problem && globalThis.tickroom?.status === 'closed';
    if (mended) {
      location.reload();
    } else if (version === pageVersion || version === '') {
      show(problem, () => socket.send(Uint8Array.of(1)));
    } else if (version !== reloadingFor) {
      reloadingFor = version;
      location.reload();
    }
  });
  socket.addEventListener('close', () => setTimeout(listen, RETRY_MS));
}

listen();
