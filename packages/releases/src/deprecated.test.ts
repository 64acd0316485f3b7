import { expect, test } from '@jest/globals';
import { deployCommand, helmErrorOf, obstacleTo } from './index.ts';

const command = (options, installing, values = {}) =>
  deployCommand(
    { releaseName: 'a', releaseNamespace: 'n', values, options },
    { archive: '/a.tgz', labels: {}, installing },
  );

test.each([
  [{}, false, '--reset-values', '--reuse-values'],
  [{ previousValues: 'reset-then-reuse' }, false, '--reset-then-reuse-values', '--reset-values'],
  [{ force: true }, false, '--force-replace', '--force-conflicts'],
  [{ noInstallHooks: true, takeOwnershipOnUpgrade: true }, true, '--no-hooks', '--take-ownership'],
  [{ noInstallHooks: true, takeOwnershipOnUpgrade: true }, false, '--take-ownership', '--no-hooks'],
  [{ maxHistory: 3, noCreateNamespace: true }, true, '--history-max=0', '--create-namespace'],
])('turns %j (installing: %s) into %s and not %s', (options, installing, present, absent) => {
  expect(command(options, installing).args).toContain(present);
  expect(command(options, installing).args).not.toContain(absent);
});

test('puts values on standard input only, in JSON that a YAML parser takes', () => {
  const { args, stdin } = command({}, true, { password: 'hunter2\x7f\u2028' });
  expect(args.join(' ')).not.toContain('hunter2');
  expect(stdin).toBe('{"password":"hunter2\\u007f\\u2028"}');
});

test.each([
  ['drops warnings and the prefix', 'level=WARN msg=x\nError: UPGRADE FAILED: a\n  b.\n', {}, 'a b'],
  ['hides a long value', 'Error: Invalid value: "db.internal"', { hosts: ['db.internal'] }, 'Invalid value: "[value]"'],
  ['hides a short password', 'Error: 1234 is weak', { auth: { password: 1234 } }, '[value] is weak'],
  ['hides a value in base64', 'Error: data: aHVudGVyMg==', { token: 'hunter2' }, 'data: [value]'],
  ['hides a quoted value', 'Error: "pa\\"ss"', { secret: 'pa"ss' }, '"[value]"'],
  ['hides one line of a value', 'Error: near second-line', { pem: 'first-line\nsecond-line' }, 'near [value]'],
  ['leaves short words', 'Error: nginx has 2 replicas', { name: 'nginx', replicas: 2 }, 'nginx has 2 replicas'],
  ['says so when helm is silent', '', {}, 'it gave no reason'],
])('%s', (_, stderr, values, expected) => {
  expect(helmErrorOf(stderr, values)).toBe(expected);
});

test('says what holds back a step of a stored order', () => {
  const release = { releaseName: 'b', releaseNamespace: 'n', owner: 'o', rivals: [], after: 'n/a' };
  const removal = { releaseName: 'old', releaseNamespace: 'n', owners: ['o'] };
  const order = { releases: [release], removals: [removal] };
  expect([release, removal].map((step) => obstacleTo(step, order, () => ({ done: false, hasChart: false })))).toEqual([
    'it comes after release n/a',
    'it stays until the chart of release n/b is fetched',
  ]);
});
