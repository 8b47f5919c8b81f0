// For `node --import`: lets Node load a game's TypeScript files, with only their types stripped.
import { registerHooks } from 'node:module';

const SDK = new URL('../../sdk/src/index.ts', import.meta.url).href;

registerHooks({
  resolve(specifier, context, next) {
    // Games and the SDK leave the extension out of an import.
    const isBare = specifier.startsWith('.') && context.parentURL?.endsWith('.ts');
    const file = specifier === 'tickroom' ? SDK : isBare ? `${specifier}.ts` : specifier;
    const found = next(file, context);
    return found.url.endsWith('.ts') ? { ...found, format: 'module-typescript' } : found;
  },
});
