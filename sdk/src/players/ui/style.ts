// How the sheets look, to match the overlay. Sizes are in pixels, since `rem` is the game's.

export const STYLE = `
  :host { all: initial !important; display: contents !important; }
  * { box-sizing: border-box; margin: 0; min-width: 0; }

  dialog, .invitation {
    border: 1px solid #ffffff2e; background: #1a1c23; box-shadow: 0 8px 32px #0007;
    color: #f4f5f8; color-scheme: dark; font: 15px/1.4 system-ui, sans-serif;
    overflow-wrap: anywhere;
  }
  dialog {
    width: 420px; max-width: 100%; max-height: calc(100dvh - 24px); margin: auto; padding: 0;
    border-radius: 18px; overflow: hidden;
  }
  dialog[open] { display: flex; flex-direction: column; }
  dialog::backdrop { background: #0008; }
  @media (max-width: 480px) {
    dialog { width: 100%; margin-bottom: 0; border-width: 1px 0 0; border-radius: 18px 18px 0 0; }
  }

  header { display: flex; align-items: center; padding: 12px 10px 6px 20px; }
  h2 { flex: 1; font-size: 20px; font-weight: 600; outline: 0; }
  h3, label { font-size: 15px; font-weight: 600; }
  .content {
    display: grid; gap: 20px; padding: 6px 20px max(20px, env(safe-area-inset-bottom));
    overflow-y: auto; overscroll-behavior: contain;
  }
  [aria-busy='true'] button { cursor: progress; opacity: 0.6; }
  section { display: grid; gap: 10px; }
  .hint, small, dt { color: #bcc1ce; }
  small { display: block; font-size: 13px; font-weight: 400; }

  .news:not(:empty), .fault:not(:empty), .warning { padding: 10px 14px; border-radius: 11px; }
  .news:not(:empty), .fault:not(:empty) { margin: 0 20px 10px; }
  .news { background: #17382a; color: #b4f2cf; }
  .fault { background: #451f24; color: #ffd0d3; }
  .warning { background: #3b3018; color: #ffe2a3; }
  .playing { color: #7be4a8; }

  button, input { min-height: 44px; border-radius: 11px; color: inherit; font: inherit; }
  button { padding: 0 16px; border: 0; background: #30343f; font-weight: 600; cursor: pointer; }
  button:hover { filter: brightness(1.15); }
  :is(button, input):focus-visible { outline: 2px solid #8ab8ff; outline-offset: 2px; }
  .main { background: #f4f5f8; color: #14161b; }
  .danger { background: #c5303c; }
  .quiet, .close { background: none; color: #bcc1ce; font-weight: 400; }
  .quiet { padding: 0 4px; text-decoration: underline; text-underline-offset: 3px; }
  .close { flex: none; width: 44px; padding: 0; font-size: 22px; }

  .field { display: grid; grid-template-columns: 1fr auto; gap: 6px 8px; }
  label { grid-column: 1 / -1; }
  /* A phone zooms in on a field with smaller text. */
  input { padding: 0 12px; border: 1px solid #6d7384; background: #101217; font-size: 16px; }
  input[aria-invalid='true']:not([aria-busy='true'] *) { border-color: #ff8a93; }

  ul { display: grid; gap: 8px; padding: 0; }
  li { display: flex; align-items: center; gap: 10px; }
  li div { flex: 1; }
  li button { flex: none; }
  dl { display: grid; grid-template-columns: auto 1fr; gap: 4px 16px; }
  dt { white-space: nowrap; }
  fieldset { display: grid; grid-template-columns: 1fr 1fr; gap: 8px; padding: 0; border: 0; }
  legend { padding: 0 0 6px; }
  fieldset button { padding: 8px 12px; }
  footer { display: flex; flex-wrap: wrap; justify-content: space-between; margin: -8px -4px; }

  .invitation {
    display: flex; align-items: center; gap: 8px; inset: max(12px, env(safe-area-inset-top)) 12px auto;
    max-width: min(420px, 100% - 24px); margin: 0 auto; padding: 8px 4px 8px 16px; border-radius: 16px;
  }
  .invitation p { margin-right: 6px; }
  .invitation button { flex: none; }
`;
