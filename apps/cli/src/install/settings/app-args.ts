import { sameJson } from '@beachhead/core';

/** The words of each flag, by its name. A word that is no flag is the value of the flag before it. */
export function flagsIn(args: string[] = []): Map<string, string[]> {
  const flags = new Map<string, string[]>();
  let name = '';
  for (const word of args) {
    name = /^--[^=]+/.exec(word)?.[0] ?? name;
    flags.set(name, [...(flags.get(name) ?? []), word]);
  }
  return flags;
}

/** `over` replaces the flags of the same name where they stand, and adds the others. */
export function overrideArgs(under: string[] | undefined, over: string[] | undefined): string[] {
  return [...new Map([...flagsIn(under), ...flagsIn(over)]).values()].flat();
}

/**
 * Whatever differs between `before` and `live` is an edit, and wins over `wanted` unless its flag is `forced`.
 * The live order stays, since another order would restart the Pods.
 */
export function mergeArgs(args: { before: string[]; live: string[]; wanted: string[] }, forced: string[]): string[] {
  const [before, live, wanted] = [flagsIn(args.before), flagsIn(args.live), flagsIn(args.wanted)];
  return [...new Set([...live.keys(), ...wanted.keys()])].flatMap((name) => {
    const edited = !forced.includes(name) && !sameJson(before.get(name), live.get(name));
    return (edited ? live : wanted).get(name) ?? [];
  });
}
