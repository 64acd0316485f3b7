import type { Judge } from '../finding.ts';
import { compileRule, type Rule } from './bounded-rule.ts';

/** Passes an object if any rule is true. A rule that errs counts as false. */
export function celJudge(sources: readonly { name: string; rule: string }[]): Judge {
  const rules = sources.map(({ name, rule }) => ({ name, rule: compileOrDefer(rule) }));
  const discreetly = `no rule is true: ${sources.map(({ name }) => name).join(', ')}`;
  return (object) => {
    let resource: unknown;
    const failed: string[] = [];
    for (const { name, rule } of rules) {
      try {
        const result = rule((resource ??= celValueOf(object)));
        if (result === true) return undefined;
        failed.push(result === false ? name : `${name} (its result is not a boolean)`);
      } catch (error) {
        failed.push(`${name} (${summaryOf(error)})`);
      }
    }
    return { why: `no rule is true: ${failed.join(', ')}`, discreetly };
  };
}

function compileOrDefer(source: string): Rule {
  try {
    return compileRule(source);
  } catch (error) {
    const failure = new Error(`it does not compile: ${summaryOf(error)}`);
    return () => {
      throw failure;
    };
  }
}

// Maps, because cel-js tells a plain object's type by its `constructor`, which may be one of the keys.
function celValueOf(value: unknown): unknown {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(celValueOf);
  return new Map(Object.entries(value).map(([key, inner]) => [key, celValueOf(inner)]));
}

function summaryOf(error: unknown): string {
  const { summary, message } = error as Error & { summary?: string };
  return (summary ?? message).slice(0, 300).replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase());
}
