// How the elements look. A page places each, and may set the three `--tickroom-` colours.

export const STYLE = `
:host { display: block; }
* { box-sizing: border-box; margin: 0; min-width: 0; }
[hidden], p:empty:not([role]), span:empty, div:empty:not([role='log']) { display: none !important; }
.panel {
  display: flex; flex-direction: column; padding: 3px 8px; border: 1px solid #ffffff2e;
  border-radius: 12px; background: var(--tickroom-panel, #14161cd9); color: var(--tickroom-text, #f4f5f8);
  color-scheme: dark; font: 14px/1.35 system-ui, sans-serif; text-align: start; overflow-wrap: anywhere;
  pointer-events: auto;
}
.panel > :not(:empty) { margin-block: 3px; }
button, input, summary { border-radius: 8px; color: inherit; font: inherit; }
button, summary { min-height: 32px; padding: 6px 10px; cursor: pointer; touch-action: manipulation; }
button { border: 0; background: #ffffff21; }
button:hover:enabled { background: #ffffff38; }
button:disabled { cursor: default; }
button[aria-pressed='true'], button[aria-pressed='true']:hover { background: var(--tickroom-accent, #8ab8ff); color: #10131a; }
:focus-visible { outline: 2px solid var(--tickroom-accent, #8ab8ff); outline-offset: 1px; }
summary { padding-inline: 2px; font-weight: 600; }
[aria-busy='true'] button { opacity: 0.55; }
.name, .question { font-weight: 600; }
.about, .more, .options, .count { color: #c3c8d4; font-size: 13px; font-weight: 400; }
[aria-pressed='true'] .count { color: inherit; }
.badge { padding: 0 5px; border: 1px solid; border-radius: 5px; color: var(--tickroom-accent, #8ab8ff);
  font-size: 11px; font-weight: 600; white-space: nowrap; }
.note { color: #ffd0d3; }
.choices, .canned, .options, .menu > div { display: flex; flex-wrap: wrap; gap: 6px; }
.menu > div { margin: 2px 0; }

.log { max-height: var(--tickroom-log-height, 132px); overflow-y: auto; overscroll-behavior: contain; }
.message { padding: 1px 2px; overflow: hidden; }
.message .name::after { content: ':'; }
.announcement-message, .announcement-message .badge { color: #ffe2a3; }
.emote-message .text { font-size: 18px; }
.form { display: flex; gap: 6px; }
.form button { flex: none; }
.form .opener:only-child { flex: 1; }
.input { flex: 1; width: 0; padding: 0 8px; border: 1px solid #6d7384; background: #0007; }
.options { column-gap: 14px; }
label { display: flex; align-items: center; gap: 6px; cursor: pointer; }

.list { padding: 0; }
.row { display: flex; align-items: center; gap: 6px; min-height: 24px; }
.row:has(button) { margin-block: 3px; }
.row .name { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.row > :not(.name) { flex: none; }
.score, .score:empty + .follow { margin-inline-start: auto; font-variant-numeric: tabular-nums; }

@media (pointer: coarse) {
  button, summary { min-width: 44px; min-height: 44px; }
  summary { padding-block: 12px; }
  label { min-height: 32px; }
  /* A phone zooms in on a field with smaller text. */
  .input { font-size: 16px; }
}
`;
