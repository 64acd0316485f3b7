import { retry, stall } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { nextEntryOf } from './next-entry.ts';

const OURS = 'Profile team/ours';

function asking(version = '1.0.0', inputs = {}) {
  const all = { ChartVersion: version, ChartContent: version, Values: 'a', Options: 'a', ...inputs };
  return { digest: JSON.stringify(all), version, inputs: all };
}

const seen = (revision, request = asking(), owner = 'ours') => ({
  revision,
  owner,
  chartVersion: request.version,
  request: request.digest,
});
const observed = (fields) => ({
  release: 'team/web',
  declaredBy: OURS,
  owner: 'ours',
  action: 'Deploy',
  request: asking(),
  ...fields,
});
const done = (revision, request = asking(), more = {}) =>
  observed({ request, status: { phase: 'Done', seen: seen(revision, request) }, ...more });
const working = (what, more = {}) => observed({ status: { phase: 'Working', seen: what }, ...more });
const failing = (reason, request, what, more = {}) =>
  observed({ request, failure: retry(reason, 'no luck'), status: { phase: 'Failed', seen: what }, ...more });
const removing = (phase, what, more = {}) =>
  observed({ action: 'Remove', request: undefined, status: { phase, seen: what }, ...more });

/** Each observation is made twice, as passes are, and once more from what a restart would read back. */
function entriesAfter(observations) {
  let known;
  const entries = observations.flatMap((observation) => {
    const first = nextEntryOf(known, observation);
    known = first.known;
    expect(nextEntryOf(known, observation).entry).toBeUndefined();
    expect(nextEntryOf(known && JSON.parse(JSON.stringify(known)), observation).entry).toBeUndefined();
    return first.entry ?? [];
  });
  const shown = (one) => (one ? `${one.version}#${one.revision}` : '-');
  return entries.map(({ from, to, causes, result, reason, formerly }) =>
    [shown(from), shown(to), causes.join('+'), result, reason, formerly].filter(Boolean).join(' '),
  );
}

const TWO = asking('2.0.0');
const INSTALL = '- 1.0.0#1 Install Deployed';
const BEFORE = { state: 'Deployed', revision: 4, chartVersion: '1.0.0', request: asking().digest };
const FOREIGN = { revision: 3, chartVersion: '0.9.0' };
const LEFT = observed({ action: 'Abandon', request: undefined, status: { phase: 'Unchecked' } });

test.each([
  ['a new chart version', [done(2, TWO)], ['1.0.0#1 2.0.0#2 ChartVersion Deployed']],
  ...['Values', 'Patches', 'Metadata', 'Options', 'ChartContent'].map((input) => [
    `a change of ${input}`,
    [done(2, asking('1.0.0', { [input]: 'b' }))],
    [`1.0.0#1 1.0.0#2 ${input} Deployed`],
  ]),
  [
    'two changes at once',
    [done(2, asking('2.0.0', { Values: 'b' }))],
    ['1.0.0#1 2.0.0#2 ChartVersion+Values Deployed'],
  ],
  ['a new request that makes no revision', [done(1, asking('1.0.0', { Values: 'b' }))], []],
  ['a change that is held', [observed({ request: TWO, status: { phase: 'Waiting', seen: seen(1) } })], []],
  [
    'a retry loop, whatever its reasons',
    Array.from({ length: 50 }, (_, at) => failing(at % 2 ? 'ChartUnavailable' : 'UpgradeFailed', TWO, seen(1))),
    ['1.0.0#1 1.0.0#1 ChartVersion Failed UpgradeFailed', '1.0.0#1 1.0.0#1 Failed ChartUnavailable'],
  ],
  [
    'a failure that ends by itself',
    [failing('UpgradeFailed', TWO, seen(1)), done(5, TWO)],
    ['1.0.0#1 1.0.0#1 ChartVersion Failed UpgradeFailed', '1.0.0#1 2.0.0#5 Recovery Deployed'],
  ],
  [
    'a retry that succeeds',
    [
      failing('UpgradeFailed', TWO, seen(1)),
      failing('UpgradeFailed', TWO, seen(1), { retry: 'x' }),
      done(3, TWO, { retry: 'x' }),
    ],
    [
      '1.0.0#1 1.0.0#1 ChartVersion Failed UpgradeFailed',
      '1.0.0#1 - Retry Retrying',
      '1.0.0#1 2.0.0#3 Recovery Deployed',
    ],
  ],
  ['a retry of what has not failed', [done(1, asking(), { retry: 'x' })], []],
  [
    'a rollback under atomic, and another after a retry',
    [
      failing('RolledBack', TWO, { revision: 3 }),
      failing('RolledBack', TWO, seen(4, TWO)),
      failing('RolledBack', TWO, seen(5)),
    ],
    ['1.0.0#1 1.0.0#3 ChartVersion RolledBack RolledBack', '1.0.0#3 1.0.0#5 Retry RolledBack RolledBack'],
  ],
  [
    'a rollout that is rolled back, and then retried',
    [
      done(2, TWO),
      observed({ request: TWO, status: { phase: 'Waiting', rolledBack: true, seen: seen(3) } }),
      done(4, TWO, { retry: 'x' }),
    ],
    ['1.0.0#1 2.0.0#2 ChartVersion Deployed', '2.0.0#2 1.0.0#3 Rollout RolledBack', '1.0.0#3 2.0.0#4 Retry Deployed'],
  ],
  [
    'values that cannot be read, and then can',
    [
      observed({
        action: 'Leave',
        request: undefined,
        failure: stall('InvalidValues', ''),
        status: { phase: 'Unchecked' },
      }),
      done(1),
    ],
    ['1.0.0#1 1.0.0#1 Failed InvalidValues', '1.0.0#1 1.0.0#1 Recovery Deployed'],
  ],
  [
    'a helm upgrade by hand that is put back',
    [working({ ...FOREIGN, revision: 2 }), done(3)],
    ['1.0.0#1 1.0.0#3 Drift Deployed'],
  ],
  [
    'one that is left, under OneTime',
    [observed({ status: { phase: 'Done', seen: FOREIGN } })],
    ['1.0.0#1 0.9.0#3 OtherTool Deployed'],
  ],
  ['a helm uninstall by hand', [working({}), done(1)], ['1.0.0#1 1.0.0#1 Reinstall Deployed']],
  [
    'the same, if no pass saw it missing',
    ['a', 'b'].map((record) => observed({ status: { phase: 'Done', seen: { ...seen(1), record } } })),
    ['1.0.0#1 1.0.0#1 Reinstall Deployed'],
  ],
  [
    'a take-over that makes no revision',
    [done(1, asking(), { declaredBy: 'Profile team/better' })],
    [`1.0.0#1 1.0.0#1 TakeOver Deployed ${OURS}`],
  ],
  [
    'a removal that fails first, and a new install',
    [removing('Failed', seen(1), { failure: retry('UninstallFailed', '') }), removing('Done', {}), done(1)],
    ['1.0.0#1 1.0.0#1 Removal Failed UninstallFailed', '1.0.0#1 - Removal Removed', INSTALL],
  ],
  ['a removal by an agent that reports what it saw before', [removing('Done', seen(1))], ['1.0.0#1 - Removal Removed']],
  ["the removal of what has become someone else's", [removing('Done', FOREIGN)], ['1.0.0#1 1.0.0#1 Removal Left']],
  [
    'a release that is left behind, and taken again',
    [LEFT, done(1)],
    ['1.0.0#1 1.0.0#1 Removal Left', '1.0.0#1 1.0.0#1 TakeOver Deployed'],
  ],
])('after an install, tells of %s', (_, observations, expected) => {
  expect(entriesAfter([working({}), done(1), ...observations])).toEqual([INSTALL, ...expected]);
});

test.each([
  ['nothing of a release that was deployed before', [done(4, asking(), { before: BEFORE })], []],
  [
    'nothing of one that was failing before',
    [failing('TestFailed', asking(), seen(4), { before: { ...BEFORE, state: 'Failed', reason: 'TestFailed' } })],
    [],
  ],
  [
    'what then changes in it',
    [done(4, asking(), { before: BEFORE }), done(5, asking('1.0.0', { Values: 'b' }))],
    ['1.0.0#4 1.0.0#5 Values Deployed'],
  ],
  ['a new version that came first', [done(5, TWO, { before: BEFORE })], ['1.0.0#4 2.0.0#5 ChartVersion Deployed']],
  [
    'no more than it knows of another change that came first',
    [done(5, asking('1.0.0', { Values: 'b' }), { before: BEFORE })],
    ['1.0.0#4 1.0.0#5 Inputs Deployed'],
  ],
  ['its removal', [removing('Done', {}, { before: BEFORE })], ['1.0.0#4 - Removal Removed']],
  ['nothing of the removal of what was never there', [removing('Done', {})], []],
  ['the adoption of a release', [working(FOREIGN), done(4)], ['0.9.0#3 1.0.0#4 TakeOver+ChartVersion Deployed']],
  [
    'the same, if no pass saw what was there',
    [observed({ status: { phase: 'Done', seen: { ...seen(4), former: FOREIGN } } })],
    ['0.9.0#3 1.0.0#4 TakeOver+ChartVersion Deployed'],
  ],
  [
    'the same, if the first pass saw it half taken',
    [working({ ...FOREIGN, owner: 'ours', former: FOREIGN }), done(4)],
    ['0.9.0#3 1.0.0#4 TakeOver+ChartVersion Deployed'],
  ],
  ['an install that waits for its workloads', [working(seen(1)), done(1)], [INSTALL]],
  [
    'an install that fails, and is mended',
    [failing('InstallFailed', asking(), {}), done(1, asking('1.0.0', { Values: 'b' }))],
    ['- - Install Failed InstallFailed', '- 1.0.0#1 Install+Values Deployed'],
  ],
])('with no history yet, tells %s', (_, observations, expected) => {
  expect(entriesAfter(observations)).toEqual(expected);
});
