// Only wasmoon's WebAssembly is used. Its JavaScript reads from disk, and gives Lua a file system and `system()`.
import { luaBinary } from './lua-binary.ts';

type Pointer = number;
type Callback = (...args: number[]) => unknown;

/** The part of Lua's C API, and of Emscripten's runtime, that is used. */
export interface LuaExports {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  __indirect_function_table: { get(index: number): Callback; grow(by: number, value: unknown): number };
  __wasm_call_ctors(): void;
  emscripten_stack_init(): void;
  stackSave(): Pointer;
  stackRestore(top: Pointer): void;
  setThrew(threw: number, value: number): void;
  malloc(bytes: number): Pointer;
  free(pointer: Pointer): void;
  luaL_newstate(): Pointer;
  luaL_openlibs(state: Pointer): void;
  luaL_loadbufferx(state: Pointer, text: Pointer, length: number, name: Pointer, mode: Pointer): number;
  lua_pcallk(state: Pointer, args: number, results: number, handler: 0, context: 0, continuation: 0): number;
  lua_sethook(state: Pointer, hook: Pointer, mask: number, count: number): void;
  lua_checkstack(state: Pointer, slots: number): number;
  lua_createtable(state: Pointer, items: number, fields: number): void;
  lua_rawset(state: Pointer, index: number): void;
  lua_pushnil(state: Pointer): void;
  lua_pushboolean(state: Pointer, value: number): void;
  lua_pushnumber(state: Pointer, value: number): void;
  lua_pushlstring(state: Pointer, text: Pointer, length: number): Pointer;
  lua_pushcclosure(state: Pointer, callback: Pointer, upvalues: number): void;
  lua_tolstring(state: Pointer, index: number, length: 0): Pointer;
  lua_rawlen(state: Pointer, index: number): bigint;
}

// TypeScript has these only among the types of the browser.
declare const WebAssembly: {
  Module: new (binary: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: unknown };
};

/** Ends a run. It unwinds the interpreter itself, so `pcall` cannot catch it. */
export class OverLimit extends Error {}

export const PAGE = 65_536;
const LONG_JUMP = Symbol('longjmp');

/** An interpreter that can reach nothing outside its own memory, which may grow to `mebibytes`. */
export function instantiateLua(mebibytes: number): LuaExports {
  const provided: Record<string, Callback> = {
    // Emscripten's setjmp and longjmp, on which Lua's errors rest.
    invoke_vii(index, first, second) {
      const top = lua.stackSave();
      try {
        lua.__indirect_function_table.get(index)(first, second);
      } catch (thrown) {
        if (thrown !== LONG_JUMP) throw thrown;
        lua.stackRestore(top);
        lua.setThrew(1, 0);
      }
    },
    _emscripten_throw_longjmp() {
      // eslint-disable-next-line @typescript-eslint/only-throw-error -- a jump needs no stack trace
      throw LONG_JUMP;
    },
    emscripten_resize_heap(wanted) {
      const bytes = wanted >>> 0;
      if (bytes > mebibytes * 2 ** 20) throw new OverLimit(`${mebibytes} MiB`);
      lua.memory.grow(Math.ceil((bytes - lua.memory.buffer.byteLength) / PAGE));
      return 1;
    },
    emscripten_date_now: () => Date.now(),
    // The C library reads the environment at start-up. These leave it empty.
    environ_sizes_get: () => 0,
    environ_get: () => 0,
  };
  const refuse = (name: string) => (): never => {
    throw new Error(`${name} is not available`);
  };
  const env = new Proxy(provided, { get: (_, name: string) => provided[name] ?? refuse(name) });
  const module = new WebAssembly.Module(luaBinary);
  const lua = new WebAssembly.Instance(module, { env, wasi_snapshot_preview1: env }).exports as LuaExports;
  lua.emscripten_stack_init();
  lua.__wasm_call_ctors();
  printWholeNumbersBare(lua);
  return lua;
}

/** Makes a JavaScript function callable from C, as a `lua_CFunction` or a `lua_Hook`. */
export function pointerTo(lua: LuaExports, type: 'function' | 'hook', callback: Callback): Pointer {
  // A table takes only functions of WebAssembly, so this is a module that exports its one import.
  const i32 = 0x7f;
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [1, 6, 1, 0x60, ...(type === 'hook' ? [2, i32, i32, 0] : [1, i32, 1, i32])];
  const imports = [2, 7, 1, 1, 0x65, 1, 0x66, 0, 0];
  const exports = [7, 5, 1, 1, 0x66, 0, 0];
  const module = new WebAssembly.Module(Uint8Array.from([...header, ...types, ...imports, ...exports]));
  const { f } = new WebAssembly.Instance(module, { e: { f: callback } }).exports as { f: unknown };
  return lua.__indirect_function_table.grow(1, f);
}

// Lua 5.1 writes 6 / 2 as "3". Lua 5.4 adds ".0" to a float that has only the characters of this constant, and offers
// no hook for it in `..`. With the constant emptied, it never does.
function printWholeNumbersBare({ memory }: LuaExports): void {
  const bytes = Buffer.from(memory.buffer);
  const at = bytes.indexOf('\0-0123456789\0');
  if (at < 0) throw new Error('this build of Lua formats numbers in an unknown way');
  bytes[at + 1] = 0;
}
