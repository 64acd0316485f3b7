import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { code, link, page, table } from './markdown.js';

const CATALOG = 'scripts/generate/reasons.yaml';
/** Where code gives a reason: to a failure, or to a field of that name. */
const GIVEN = /(?:\b(?:stall|retry|wait)\)?\(\s*|\breason(?::| \?\?) )(?:'([A-Z]\w+)'|([A-Z][A-Z_]+)\b)/g;

/** The page of status reasons. Throws if the catalogue and the code disagree on which there are. */
export function reasonReference(root, sourceFiles) {
  const { sections, successes, others } = parse(readFileSync(`${root}/${CATALOG}`, 'utf8'));
  const listed = [...Object.values(sections).flatMap(Object.keys), ...successes, ...others.flat()];
  const source = [...sourceFiles.values()].join('\n');
  const faults = [
    ...reasonsGivenIn(source)
      .filter((reason) => !listed.includes(reason))
      .map((reason) => `${CATALOG} lacks the reason ${reason}. Add what it means, and what to do.`),
    ...listed
      .filter((reason) => !source.includes(`'${reason}'`))
      .map((reason) => `${CATALOG} has the reason ${reason}, but the code does not. Remove it.`),
  ];
  if (faults.length > 0) throw new Error(faults.join('\n'));

  return page('Status reasons', [
    'A condition or an event has a reason, which is one word, and a message with the details. A reason travels up ' +
      'from where it arose, so a declaration can show that of a source, a cluster or a release.',
    Object.keys(sections).map(link).join(' · '),
    ...Object.entries(sections).flatMap(([heading, reasons]) => [
      `## ${heading}`,
      table(
        ['Reason', 'Means', 'What to do'],
        Object.entries(reasons).map(([reason, [meaning, ...fix]]) => [code(reason), meaning, fix.join(', ')]),
      ),
    ]),
    '## When all is well',
    `${successes.map(code).join(', ')}.`,
  ]);
}

function reasonsGivenIn(source) {
  const constants = new Map([...source.matchAll(/const ([A-Z_]+) = '([A-Z]\w+)';/g)].map(([, ...pair]) => pair));
  const reasons = [...source.matchAll(GIVEN)].map(([, literal, constant]) => literal ?? constants.get(constant));
  return [...new Set(reasons.filter(Boolean))];
}
