// How the overlay looks. Sizes are in pixels, since `rem` would follow the game's own styles.

export const STYLE = `
  :host { all: initial !important; display: contents !important; }
  * { box-sizing: border-box; margin: 0; }

  .layer {
    display: grid; inset: 0; width: auto; height: auto; border: 0; overflow: hidden;
    padding: max(12px, env(safe-area-inset-top)) 16px 12px;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr);
    background: none; color: #f4f5f8; color-scheme: dark; pointer-events: none;
    font: 15px/1.4 system-ui, sans-serif; overflow-wrap: anywhere;
  }
  .layer:has(.card) { background: #0008; }
  .layer > * { grid-area: 1 / 1; justify-self: center; }
  [role='status'] { align-self: start; }

  .busy, .warning, .card {
    border: 1px solid #ffffff2e; background: #1a1c23; box-shadow: 0 8px 32px #0007;
    animation: appear 150ms ease-out;
  }
  .title { font-weight: 600; }
  .message { color: #bcc1ce; }

  .busy, .warning {
    display: grid; grid-template-columns: auto 1fr; align-items: center; column-gap: 12px;
    padding: 9px 18px 9px 14px; border-radius: 14px;
  }
  .busy .message { grid-column: 2; font-size: 13px; }
  .busy::before, .warning::before {
    content: ''; box-sizing: border-box; width: 18px; height: 18px; border-radius: 50%;
  }
  .busy:has(.message)::before { grid-row: span 2; }
  .busy::before {
    border: 2px solid #ffffff40; border-top-color: #fff; animation: spin 900ms linear infinite;
  }
  .warning::before {
    content: '!'; background: #ffc247; color: #1a1c23; text-align: center;
    font: 700 13px/18px system-ui, sans-serif;
  }

  .card {
    position: relative; align-self: center; width: min(340px, 100%); max-height: 100%;
    padding: 24px; overflow: auto; border-radius: 18px; text-align: center; pointer-events: auto;
  }
  .card .title { padding: 0 24px; font-size: 20px; }
  .card .message { margin-top: 8px; }

  button { min-height: 44px; border: 0; border-radius: 11px; font: inherit; cursor: pointer; }
  button:focus-visible { outline: 2px solid #8ab8ff; outline-offset: 2px; }
  .action { width: 100%; margin-top: 20px; background: #f4f5f8; color: #14161b; font-weight: 600; }
  .action:hover { background: #dde1ea; }
  .dismiss {
    position: absolute; top: 5px; right: 5px; width: 44px; background: none; color: #bcc1ce;
    font-size: 22px;
  }

  @keyframes appear { from { opacity: 0; } }
  @keyframes spin { to { rotate: 1turn; } }
  @media (prefers-reduced-motion: reduce) { *, ::before { animation: none !important; } }
`;
