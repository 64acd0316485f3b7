import { clip } from '@beachhead/core';
import { MISSING_KEY } from './missing-keys.ts';
import { RESOURCES_VARIABLE } from './resource-functions.ts';
import { tokensOf } from './template-tokens.ts';

/** The template is at fault. The message gives the cause, with no full stop. */
export class TemplateError extends Error {}

// With no cluster and no DNS to ask, helm answers these with nothing, which would pass for a value.
const REACHING = ['lookup', 'getHostByName'];

export function refusedFunctionIn(template: string): TemplateError | undefined {
  const call = tokensOf(template).find(({ kind, text }) => kind === 'word' && REACHING.includes(text));
  return call && new TemplateError(`it calls ${call.text}, but a template can read only the objects that it is given`);
}

/** Helm quotes the whole template and the values at fault, so of a secret one no more than names and lines is kept. */
export function templateFaultOf(stderr: string, secret: boolean): TemplateError {
  const [, key, reference, keyLine] = MISSING_KEY.exec(stderr) ?? [];
  if (key) return new TemplateError(`line ${keyLine}: there is no key "${key}" in ${reference}`);

  const report = stderr.replace(/Use --debug flag.*/s, '').trim();
  const [, line, rest] = /^.*\bgotpl:(\d+)(?::\d+)?:?\s+(.*)/s.exec(report) ?? [];
  const place = line ? `line ${line}: ` : '';
  if (rest?.includes(`undefined variable "${RESOURCES_VARIABLE}"`)) {
    return new TemplateError(`${place}a define cannot read the hub's objects itself, so pass it what getResource gives`);
  }
  const unknown = /function "\w+" not defined/.exec(rest ?? '')?.[0];
  if (secret) return new TemplateError(place + (unknown ?? 'it fails, for a reason that may quote the Secret'));
  const cause = (rest ?? report).replace(/^executing .*? at <.*>:\s+/s, '').replace(/^Error: (execution error at \(.*?\): )?/, '');
  return new TemplateError(place + clip(cause.replace(/\s+/g, ' ').replace(/\.$/, ''), 300));
}
