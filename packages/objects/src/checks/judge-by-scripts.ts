import { exactJson, isOverLimit, messageOf, offThread, parseExactJson, type AnyObject } from '@beachhead/core';
import { isSecret } from '../manifest/kinds.ts';
import type { CheckFailure, Judge } from './finding.ts';

export interface Scripts {
  /** Lua that defines `evaluate`. */
  script?: string;
  /** CEL over `resource`, of which one rule must be true. */
  evaluateCEL?: readonly { name: string; rule: string }[];
}

const LONGEST_WHY = 300;
/** The most that a thread is given at once, so that its limits measure the script and not the length of the list. */
const BATCH = { objects: 250, characters: 4 * 2 ** 20 };

// Marked pure, so that the interpreters stay out of the apps that check nothing.
const judgeInThread = /* @__PURE__ */ offThread('judge-by-scripts', judgeBatch, { deadline: 10_000 });

/**
 * For each object, why it fails, or undefined if it passes. It must pass the script, and then the rules.
 * Runs off the event loop, and never rejects because of the user's script.
 */
export async function judgeByScripts(scripts: Scripts, objects: readonly AnyObject[]): Promise<(string | undefined)[]> {
  const { script = '', evaluateCEL = [] } = scripts;
  if (!script.trim() && evaluateCEL.length === 0) return objects.map(() => undefined);
  const whys: (string | undefined)[] = [];
  try {
    for (const batch of batchesOf(objects)) whys.push(...(await judgeInThread({ script, evaluateCEL }, batch)));
    return whys;
  } catch (error) {
    if (!isOverLimit(error)) throw error;
    return objects.map(() => messageOf(error).replace(/^it /, 'the check '));
  }
}

function* batchesOf(objects: readonly AnyObject[]): Generator<string[]> {
  let batch: string[] = [];
  let characters = 0;
  for (const object of objects) {
    const text = exactJson(object);
    batch.push(text);
    characters += text.length;
    if (batch.length < BATCH.objects && characters < BATCH.characters) continue;
    yield batch;
    batch = [];
    characters = 0;
  }
  if (batch.length > 0) yield batch;
}

async function judgeBatch(
  { script, evaluateCEL }: Required<Scripts>,
  batch: string[],
): Promise<(string | undefined)[]> {
  const judges: Judge[] = [];
  if (script.trim()) judges.push((await import('./lua/lua-judge.lazy.ts')).luaJudge(script));
  if (evaluateCEL.length > 0) judges.push((await import('./cel/cel-judge.lazy.ts')).celJudge(evaluateCEL));
  return batch.map((text) => {
    const object = parseExactJson(text) as AnyObject;
    const finding = judges.reduce<CheckFailure | undefined>((found, judge) => found ?? judge(object), undefined);
    return finding && (asFragment(isSecret(object) ? finding.discreetly : finding.why) || finding.discreetly);
  });
}

function asFragment(text: string): string {
  const line = text
    .slice(0, 10 * LONGEST_WHY)
    .replace(/[\p{Cc}\p{Cf}\s]+/gu, ' ')
    .replace(/^ |[. ]+$/g, '');
  return (line.length > LONGEST_WHY ? `${line.slice(0, LONGEST_WHY - 1)}…` : line).toWellFormed();
}
