import { expect, test } from '@jest/globals';
import { DEFAULT_SETTINGS, settingsFrom } from './controller-settings.ts';

const of = (app: string, settings: Record<string, unknown>, namespace = 'platform') => ({
  app,
  lease: { namespace, name: app },
  settings,
});
const resolver = of('template-resolver', { systemNamespace: 'platform', defaultRepository: 'charts' });
const generator = of('profile-generator', { systemNamespace: 'platform', helmChartProxies: false });
const deployer = of('profile-deployer', { maxRemovals: 3 });
const all = [resolver, generator, deployer];

test.each([
  ['the published ones', all, {}, { systemNamespace: 'platform', helmChartProxies: false, maxRemovals: 3 }, []],
  ['a flag that agrees', all, { defaultRepository: 'charts' }, { defaultRepository: 'charts' }, []],
  [
    'a flag that does not',
    all,
    { systemNamespace: 'typo' },
    { systemNamespace: 'typo' },
    [/runs with --system-namespace platform, but this goes by your --system-namespace typo/],
  ],
  [
    'the defaults',
    [],
    {},
    DEFAULT_SETTINGS,
    [
      /template-resolver .* assumes --system-namespace beachhead-system and --default-repository hmc-templates/,
      /profile-generator/,
      /--max-removals 10/,
    ],
  ],
  [
    'flags in place of the hub',
    [deployer],
    { systemNamespace: 'a', defaultRepository: 'b' },
    { systemNamespace: 'a' },
    [],
  ],
  [
    "the controllers' before a tenant's",
    [
      of('profile-deployer', { maxRemovals: 99 }, 'tenant'),
      resolver,
      generator,
      of('profile-deployer', { maxRemovals: 3 }, 'beachhead-system'),
    ],
    {},
    { maxRemovals: 3 },
    [/--max-removals 99.*delete Lease tenant\/profile-deployer/],
  ],
  [
    'no value of the wrong type',
    [resolver, generator, of('profile-deployer', { maxRemovals: 'many' })],
    {},
    { maxRemovals: 10 },
    [],
  ],
  [
    'a confined controller',
    [resolver, generator, of('profile-deployer', { watchNamespace: 'a' })],
    {},
    {},
    [/profile-deployer runs with --watch-namespace/],
  ],
])('takes %s', (_, published, overrides, settings, warnings) => {
  expect(settingsFrom(published, overrides)).toMatchObject({
    settings,
    warnings: warnings.map((words) => expect.stringMatching(words)),
  });
});
