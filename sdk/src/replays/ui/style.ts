// How the elements and a replay's controls look. The elements take their font and colour from the page.

const PLAIN = `
  * { box-sizing: border-box; margin: 0; min-width: 0; }
  [hidden] { display: none !important; }
  button, input, select { color: inherit; font: inherit; }
  button, select { cursor: pointer; }
  :focus-visible { outline: 2px solid var(--tickroom-accent, #6ea8ff); outline-offset: -2px; }
`;

const ELEMENT = `${PLAIN}
  :host { display: block; --tint: color-mix(in srgb, currentColor 10%, transparent); }
  :host([hidden]) { display: none; }
`;

const OVER_PAGE = `${PLAIN}
  :host { all: initial !important; display: contents !important; }
  .bar, dialog { color: #f4f5f8; color-scheme: dark; font: 14px/1.4 system-ui, sans-serif; }
  button, select { min-height: 40px; padding: 0 12px; border: 0; border-radius: 10px; background: #30343f; }
  button:hover, select:hover { filter: brightness(1.2); }
`;

export const BOARD_STYLE = `${ELEMENT}
  ol { display: grid; min-width: min(12em, 100%); gap: 2px; padding: 0; list-style: none; }
  li.apart { margin-top: 0.4em; padding-top: 0.4em; border-top: 1px dashed color-mix(in srgb, currentColor 35%, transparent); }
  a {
    display: flex; align-items: center; gap: 0.6em; min-height: 2.2em; padding: 0 0.7em;
    border-radius: 0.5em; color: inherit; text-decoration: none; font-variant-numeric: tabular-nums;
  }
  @media (pointer: coarse) { a { min-height: max(2.2em, 40px); } }
  a:hover { background: var(--tint); }
  a[aria-current] {
    background: color-mix(in srgb, var(--tickroom-accent, #6ea8ff) 22%, transparent); font-weight: 600;
  }
  .rank { flex: none; min-width: 1.4em; text-align: end; opacity: 0.7; }
  .name { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .alias { font-style: italic; }
  .you { flex: none; font-size: 0.75em; font-weight: 400; opacity: 0.8; }
  li { container-type: inline-size; }
  /* The tint is mark enough, and the name needs the room. */
  @container (max-width: 19em) { .you { display: none; } }
  .score { flex: none; margin-inline-start: auto; }
  a::after {
    content: ''; flex: none; width: 0.55em; height: 0.65em; background: currentColor; opacity: 0.35;
    clip-path: polygon(0 0, 100% 50%, 0 100%);
  }
  a:is(:hover, :focus-visible)::after { opacity: 1; }
  p:not(:empty) { padding: 0.5em 0.7em; opacity: 0.8; }
  button { margin: 0 0.7em; padding: 0.4em 0.9em; border: 0; border-radius: 0.5em; background: var(--tint); }
`;

export const SIGN_STYLE = `${ELEMENT}
  form { display: grid; grid-template-columns: 1fr auto; gap: 0.35em 0.5em; text-align: start; }
  label { grid-column: 1 / -1; font-size: 0.85em; opacity: 0.8; }
  input, button { min-height: 44px; padding: 0 0.8em; border-radius: 0.5em; }
  /* A phone zooms in on a field with smaller text. */
  input {
    width: 100%; border: 1px solid color-mix(in srgb, currentColor 40%, transparent); background: var(--tint);
    font-size: max(16px, 1em);
  }
  button {
    border: 0; background: var(--tickroom-accent, #6ea8ff); color: var(--tickroom-on-accent, #10131a);
    font-weight: 600;
  }
  p { align-content: center; overflow-wrap: anywhere; }
  form:not([hidden]) + p:not(:empty) { margin-top: 0.5em; }
`;

export const BAR_STYLE = `${OVER_PAGE}
  .bar {
    display: flex; flex-wrap: wrap; align-items: center; gap: 6px; width: min(760px, 100% - 16px);
    inset: auto 0 max(8px, env(safe-area-inset-bottom)); margin: 0 auto; padding: 6px;
    border: 1px solid #ffffff2e; border-radius: 16px; background: #1a1c23eb; box-shadow: 0 8px 32px #0007;
  }
  .toggle { position: relative; flex: none; width: 44px; }
  .toggle::before {
    content: ''; position: absolute; inset: 0; width: 14px; height: 16px; margin: auto;
    background: linear-gradient(90deg, #fff 35%, #0000 0 65%, #fff 0);
  }
  .toggle.paused::before { background: #fff; clip-path: polygon(8% 0, 100% 50%, 8% 100%); }
  .track { display: flex; flex: 1 1 260px; align-items: center; gap: 10px; }
  input { flex: 1; height: 40px; accent-color: #f4f5f8; }
  output { flex: none; padding-right: 6px; font-variant-numeric: tabular-nums; }
  select { max-width: 140px; }
  .bar > :not(.track) { flex: 0 1 auto; }
  @media (max-width: 700px) { .track { flex-basis: 100%; } .bar > :not(.track) { flex: 1 1 0; padding: 0 6px; } }
`;

export const THEATRE_STYLE = `${OVER_PAGE}
  dialog {
    width: 100%; max-width: none; height: 100%; max-height: none; padding: 0; border: 0; background: #101217;
  }
  dialog[open] { display: flex; flex-direction: column; }
  header { display: flex; align-items: center; gap: 12px; padding: max(6px, env(safe-area-inset-top)) 8px 6px; }
  h2 { font: inherit; font-weight: 600; }
  iframe { flex: 1; width: 100%; min-height: 0; border: 0; color-scheme: normal; background: Canvas; }
`;

export const GHOST_STYLE = `${OVER_PAGE}
  .ghost {
    inset: -11px auto auto -11px; width: 22px; height: 22px; padding: 0; border: 3px solid #fff;
    border-radius: 50%; background: #14161b99; box-shadow: 0 0 0 2px #14161b; pointer-events: none;
  }
  .down { background: var(--tickroom-accent, #6ea8ff); }
  /* A finger is there only while it is down, which may be for one frame. */
  .away { opacity: 0; transition: opacity 400ms; }
`;
