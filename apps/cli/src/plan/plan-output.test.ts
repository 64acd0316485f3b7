import { expect, test } from '@jest/globals';
import { planLines } from './plan-lines.ts';
import { planMarkdown } from './plan-markdown.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const group = (more) => ({
  action: 'Upgrade',
  release: 'a/b',
  message: 'it would be upgraded',
  clusters: ['a/dev'],
  declarations: ['Profile a/p'],
  ...more,
});
const planOf = (changes, more = {}) => ({
  clusters: 1,
  changes,
  rollouts: [],
  windows: [],
  heldRemovals: [],
  warnings: [],
  ...more,
});
const update = (object, diff) => ({ object, change: 'Update', diff });

test('shows the object that differs before the many that only get a new label', () => {
  const relabelled = times(40, (index) =>
    update(`Service s${index}`, [`  name: s${index}`, '-  chart: a-1', '+  chart: a-2']),
  );
  const objects = [
    ...relabelled,
    update(
      'Deployment web',
      times(25, (index) => `+line ${index}`),
    ),
    { object: 'Secret old', change: 'Delete' },
  ];
  const lines = planLines(planOf([group({ objects })]), 'abridged');
  expect(lines.filter((line) => /^ {2}[A-Z]|more line|--full/.test(line))).toEqual([
    '  Secret old is deleted',
    '  Deployment web changes',
    '    … and 5 more lines',
    '  Service s0 changes, as do 39 other objects in the same way',
    'Long diffs are abridged. Add --full to see them whole.',
  ]);
  expect(planLines(planOf([group({ objects })]), 'full').filter((line) => line.includes('+  chart'))).toHaveLength(40);
});

test('cuts the context of a long diff before its edits', () => {
  const diff = [...times(70, (index) => ` key${index}: same`), '-replicas: 1', '+replicas: 2', ' last: same'];
  const lines = planLines(planOf([group({ objects: [update('Deployment web', diff)] })]), 'abridged');
  expect(lines.filter((line) => line.startsWith('    '))).toEqual([
    '    @@',
    '     key69: same',
    '    -replicas: 1',
    '    +replicas: 2',
  ]);
});

const TEXT = '\u001b[2J\u009b\u202e @all <img src=x> [a](b) ``` `\n# @all';
const loaded = planOf(
  [
    group({
      release: TEXT,
      message: TEXT,
      clusters: [TEXT],
      declarations: [TEXT],
      notes: [TEXT],
      objects: [update(TEXT, [' ```', TEXT])],
    }),
  ],
  {
    warnings: [TEXT],
    rollouts: [{ declaration: TEXT, stages: [{ name: TEXT, size: 1, waves: [[TEXT]], soak: 0 }] }],
    windows: [{ opens: '2030-01-01T00:00:00Z', clusters: [TEXT] }],
    heldRemovals: [{ chart: TEXT, cause: 'Limit', clusters: [TEXT] }],
  },
);

test('prints no escape code', () => {
  const lines = [...planLines(loaded, 'full'), ...planMarkdown(loaded, 'full').split('\n')];
  expect(lines.join('')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
});

test("keeps all of a user's text within code in Markdown", () => {
  // As CommonMark has it, code ends at the next run of as many backticks as it began with.
  const prose = planMarkdown(loaded, 'full').replace(/(?<!`)(`+)(?!`)[^]*?(?<!`)\1(?!`)/g, '');
  expect(prose).toContain('<summary>1 object</summary>');
  expect(prose).not.toMatch(/@all|img|\[a\]|`/);
});

test.each([
  [200, /Left out to fit in a comment: \d+ diffs\./],
  [3000, /Left out to fit in a comment: \d+ items/],
])('fits %i changes in a comment, and keeps the failure', (count, words) => {
  const objects = [
    update(
      'ConfigMap a',
      times(50, () => '+  text: ééééééééééééééééééé'),
    ),
  ];
  const text = planMarkdown(
    planOf([...times(count, () => group({ objects })), group({ action: 'Fail', message: 'no key' })]),
    'full',
  );
  expect(Buffer.byteLength(text)).toBeLessThan(65_536);
  expect(text).toMatch(words);
  expect(text).toContain('**Fail** `a/b: no key`');
  expect(text.split('<details>').length).toBe(text.split('</details>').length);
});
