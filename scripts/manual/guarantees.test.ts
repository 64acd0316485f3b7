import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';

const page = new URL('../../docs/reference/guarantees.md', import.meta.url);
const text = readFileSync(page, 'utf8');
const citations = [...text.matchAll(/\[([^\]]+)\]\((\S+\.test\.ts)\)/g)].map(([, name, file]) => ({ name, file }));

test('docs/reference/guarantees.md cites a test for every promise', () => {
  const promises = text.match(/^- .*\n.*/gm);
  expect(promises.filter((promise) => !/\n {2}- \[.+\.test\.ts\)$/.test(promise))).toEqual([]);
});

test('docs/reference/guarantees.md cites only tests that exist', () => {
  // A citation may stop short of a name's parameters.
  const exists = ({ name, file }) => {
    const source = readFileSync(new URL(file, page), 'utf8');
    return ["'", '"', '`'].some((quote) => source.includes(quote + name));
  };
  expect(citations).not.toEqual([]);
  expect(citations.filter((citation) => !exists(citation))).toEqual([]);
});
