import { expect, test } from '@jest/globals';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

const root = new URL('../../', import.meta.url);
const docs = readdirSync(new URL('docs', root), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const proseOf = (page: URL): string => readFileSync(page, 'utf8').replace(/^```.*?^```/gms, '');

function linksIn(page: URL): string[] {
  const links = proseOf(page)
    .replace(/`[^`\n]*`/g, '')
    .matchAll(/\]\(([^)\s]+)\)/g);
  return [...links].map(([, link = '']) => link).filter((link) => !URL.canParse(link));
}

/** As GitHub makes them, for headings that are not repeated. */
function anchorsIn(page: URL): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading = '']) => {
    const words = heading.toLowerCase().replace(/[^\w -]/g, '');
    return `#${words.replaceAll(' ', '-')}`;
  });
}

test('every relative link in the manual leads to a file, and to a heading if it names one', () => {
  const broken = ['README.md', 'CONTRIBUTING.md', 'SECURITY.md', ...docs].flatMap((name) => {
    const page = new URL(name, root);
    return linksIn(page).flatMap((link) => {
      const target = new URL(link, page);
      const sound = existsSync(target) && (!target.hash || anchorsIn(target).includes(target.hash));
      return sound ? [] : `${name}: ${link}`;
    });
  });
  expect(broken).toEqual([]);
});

test("the manual's index links to every page", () => {
  const pages = docs.map((name) => name.slice('docs/'.length)).filter((name) => name !== 'README.md');
  expect(linksIn(new URL('docs/README.md', root))).toEqual(expect.arrayContaining(pages));
});
