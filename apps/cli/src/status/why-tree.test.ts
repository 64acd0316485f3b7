import { expect, test } from '@jest/globals';
import { treeOf } from './why-tree.ts';

test('draws the links as a tree, and points at the broken one', () => {
  const links = [
    { link: 'declaration', state: 'ok', object: 'ManagedCluster team/dev', detail: 'spec.services[0]' },
    { link: 'template', state: 'held', object: 'ServiceTemplate team/app' },
    { link: 'repository', state: 'broken', object: 'HelmRepository team/charts', detail: 'oci://host' },
    { link: 'release', state: 'unread', object: 'Release app/app' },
  ];
  const fault = { link: 'repository', state: 'broken', reason: 'AuthenticationFailed', message: 'some words' };
  expect(treeOf('app on team/dev', { links, fault }, 80)).toEqual([
    'app on team/dev is broken at its repository',
    '✓ ManagedCluster team/dev  spec.services[0]',
    '└ · ServiceTemplate team/app',
    '  └ ✗ HelmRepository team/charts  oci://host  ← AuthenticationFailed',
    '    └ ? Release app/app  could not be read',
    '',
    'some words',
  ]);
});
