import { basename } from 'node:path';
import { defineConfig, loadEnv } from 'vite';

export default defineConfig(({ command, mode }) => {
  const folder = import.meta.dirname;
  let url = loadEnv(mode, folder).VITE_GAME_URL;
  // A game is named after its folder.
  if (command === 'serve') url ??= `http://localhost:7420/${encodeURIComponent(basename(folder))}/`;
  if (!url) throw new Error("Set VITE_GAME_URL to the game's address, which its server prints.");

  return {
    base: './',
    define: { 'import.meta.env.VITE_GAME_URL': JSON.stringify(url) },
    // `npm run dev` allows this origin and no other.
    server: { port: 5173, strictPort: true },
    // Hidden, so that `tickroom` does not take the output for more of the game.
    build: { outDir: '.site' },
  };
});
