import { instantiateLua, type LuaExports, OverLimit, PAGE, pointerTo } from './lua-instance.ts';

/** A function that Lua may call with one string. `undefined` becomes nil, and so does a throw. */
export type HostFunction = (text: Buffer) => unknown;

export interface LuaLimits {
  /** Instructions of Lua's virtual machine. */
  steps: number;
  /** All the interpreter's memory, garbage included. */
  mebibytes: number;
}

const COUNT_HOOK = 8;

/**
 * Calls one Lua function again and again. Before each call the interpreter's whole memory is put back as it was after
 * the setup, so that no call sees anything of another, even of one that was ended halfway.
 */
export class LuaMachine {
  readonly #lua: LuaExports;
  readonly #state: number;
  readonly #stackTop: number;
  readonly #image: Buffer;

  /** `setup` is trusted Lua. It has all libraries, is given the table `host`, and returns the function to call. */
  constructor(setup: string, host: Record<string, HostFunction>, { steps, mebibytes }: LuaLimits) {
    const lua = (this.#lua = instantiateLua(mebibytes));
    const state = (this.#state = lua.luaL_newstate());
    lua.luaL_openlibs(state);
    const source = Buffer.from(setup);
    const name = this.#copyIn(Buffer.from('=setup\0'));
    if (lua.luaL_loadbufferx(state, this.#copyIn(source), source.length, name, 0) !== 0) throw this.#failure();
    this.#push(host);
    if (lua.lua_pcallk(state, 1, 1, 0, 0, 0) !== 0) throw this.#failure();
    const stop = pointerTo(lua, 'hook', () => {
      throw new OverLimit(`${steps.toLocaleString('en-US')} steps`);
    });
    lua.lua_sethook(state, stop, COUNT_HOOK, steps);
    this.#stackTop = lua.stackSave();
    this.#image = Buffer.from(usedPartOf(this.#memory()));
  }

  /** The function's first `count` results, which must be strings. Throws `OverLimit` if it passes a limit. */
  call(args: readonly unknown[], count: number): string[] {
    this.#memory().set(this.#image);
    this.#lua.stackRestore(this.#stackTop);
    for (const arg of args) this.#push(arg);
    if (this.#lua.lua_pcallk(this.#state, args.length, count, 0, 0, 0) !== 0) throw this.#failure();
    return Array.from({ length: count }, (_, index) => this.#bytesAt(index - count).toString());
  }

  #push(value: unknown): void {
    const [lua, state] = [this.#lua, this.#state];
    // Floats throughout, as in Lua 5.1: integers would wrap around.
    if (typeof value === 'number' || typeof value === 'bigint') return lua.lua_pushnumber(state, Number(value));
    if (typeof value === 'boolean') return lua.lua_pushboolean(state, Number(value));
    if (typeof value === 'string') return this.#pushBytes(Buffer.from(value));
    if (typeof value === 'function') return this.#pushFunction(value as HostFunction);
    if (typeof value !== 'object' || value === null) return lua.lua_pushnil(state);
    if (Buffer.isBuffer(value)) return this.#pushBytes(value);
    if (!lua.lua_checkstack(state, 4)) throw new Error('stack overflow');
    lua.lua_createtable(state, 0, 0);
    const set = (key: string | number, inner: unknown): void => {
      this.#push(key);
      this.#push(inner);
      lua.lua_rawset(state, -3);
    };
    if (Array.isArray(value)) value.filter((item) => item !== null).forEach((item, index) => set(index + 1, item));
    else for (const [key, inner] of Object.entries(value)) set(key, inner);
  }

  #pushBytes(bytes: Buffer): void {
    const pointer = this.#copyIn(bytes);
    this.#lua.lua_pushlstring(this.#state, pointer, bytes.length);
    this.#lua.free(pointer);
  }

  #pushFunction(host: HostFunction): void {
    const attempt = (): unknown => {
      try {
        return host(this.#bytesAt(1));
      } catch {
        return undefined;
      }
    };
    const pointer = pointerTo(this.#lua, 'function', () => {
      this.#push(attempt());
      return 1;
    });
    this.#lua.lua_pushcclosure(this.#state, pointer, 0);
  }

  #copyIn(bytes: Buffer): number {
    const pointer = this.#lua.malloc(bytes.length + 1);
    this.#memory().set(bytes, pointer);
    return pointer;
  }

  /** A view, which is good until Lua next allocates. */
  #bytesAt(index: number): Buffer {
    const start = this.#lua.lua_tolstring(this.#state, index, 0);
    const length = start === 0 ? 0 : Number(this.#lua.lua_rawlen(this.#state, index));
    return Buffer.from(this.#lua.memory.buffer, start, length);
  }

  #memory(): Buffer {
    return Buffer.from(this.#lua.memory.buffer);
  }

  #failure(): Error {
    return new Error(this.#bytesAt(-1).toString());
  }
}

// Memory past this part was never written, so `malloc` keeps no state there and it need not be restored.
function usedPartOf(memory: Buffer): Buffer {
  const blank = Buffer.alloc(PAGE);
  let end = memory.length;
  while (memory.subarray(end - PAGE, end).equals(blank)) end -= PAGE;
  return memory.subarray(0, end + PAGE);
}
