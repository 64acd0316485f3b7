import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** Lua 5.4 as WebAssembly. In a bundle, scripts/bundle.js puts the bytes themselves in this module's place. */
export const luaBinary: Uint8Array = readFileSync(createRequire(import.meta.url).resolve('wasmoon/dist/glue.wasm'));
