import { pause } from '@beachhead/core';
import { readdirSync } from 'node:fs';
import { fieldsAfterName, readProcess, residentMemoryOf } from './usage.ts';

interface Running {
  pid: number;
  parent: number;
  /** With `pid` it names one process, even after the kernel has given that id to another. */
  startTime: string;
}

/** A process and all that it starts, daemons included. A member stays one when its parent ends. */
export class ProcessTree {
  #members: Running[];

  constructor(root: number) {
    this.#members = describe(root);
  }

  /** In MB. Pages that processes share count once for each. */
  residentMemory(): number {
    return residentMemoryOf(this.#refresh());
  }

  /** Gives the members `patience` milliseconds to end by themselves, and kills the rest. */
  async end(patience: number): Promise<void> {
    const deadline = Date.now() + patience;
    while (this.#refresh().length > 0 && Date.now() < deadline) await pause(100);
    for (const pid of this.#refresh()) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has just ended.
      }
    }
  }

  #refresh(): number[] {
    const all = readdirSync('/proc').map(Number).filter(Number.isInteger).flatMap(describe);
    const isKnown = (one: Running): boolean =>
      this.#members.some(({ pid, startTime }) => pid === one.pid && startTime === one.startTime);
    const members = new Set(all.filter(isKnown));
    for (const { pid } of members) for (const child of all.filter(({ parent }) => parent === pid)) members.add(child);
    this.#members = [...members];
    return this.#members.map(({ pid }) => pid);
  }
}

/** Nothing once it has ended. */
function describe(pid: number): Running[] {
  const afterName = fieldsAfterName(readProcess(pid, 'stat'));
  const [state, parent, startTime] = [afterName[0], afterName[1], afterName[19]];
  return startTime && state !== 'Z' ? [{ pid, parent: Number(parent), startTime }] : [];
}
