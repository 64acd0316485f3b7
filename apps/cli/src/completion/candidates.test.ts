import { expect, test } from '@jest/globals';
import { Command } from 'commander';
import { clusterCommand } from '../commands/cluster.ts';
import { completionCommand } from '../commands/completion.ts';
import { statusCommand } from '../commands/status.ts';
import { steeringCommands } from '../commands/steering.ts';
import { whyCommand } from '../commands/why.ts';
import { completionsFor, typedWords } from './candidates.ts';

const program = new Command('beachhead');
const added = new Command('added').argument('<cluster>').option('-f, --filename <file...>').option('--quick');
for (const command of [
  clusterCommand(),
  completionCommand(),
  statusCommand(),
  whyCommand(),
  added,
  ...steeringCommands(),
]) {
  program.addCommand(command);
}

/** Its names tell what it was asked. */
const ask = async ({ about, cluster, word }, { namespace = 'here' }) => [
  [about, namespace, cluster ?? word].filter(Boolean).join('-'),
  '$(reboot)',
  'two words',
];

test.each([
  ['st', ['status']],
  ['help st', ['status']],
  ['cluster re', ['remove']],
  ['cluster remove ', ['clusters-here']],
  ['cluster add ', []],
  ['completion ', ['bash', 'zsh', 'fish']],
  ['completion --', ['--help']],
  ['status --w', ['--watch']],
  ['status -o ', ['json', 'yaml']],
  ['status --output=y', ['--output=yaml']],
  ['status --kubeconfig ', 'files'],
  ['status -n team -A cl', ['clusters-team', 'clusterdeployment/', 'clusterprofile/', 'cluster/']],
  ['status clusters-here clusters', []],
  ['status -nteam mcl/', ['mcl/clusters-mcl', 'mcl/objects-team-mcl']],
  ['status -l a=b,', ['a=b,labels-here']],
  ['status dev --service ', ['services-here']],
  ['why team/', ['team/clusters-team']],
  ['why --namespace=team dev ', ['services-team-dev']],
  ['why dev app ', []],
  ['promote ', ['mcs/', 'clusterprofile/', 'profile/']],
  ['pause mcs/', ['mcs/objects-here-mcs']],
  ['pause nothing/', []],
  ['added ', ['clusters-here']],
  ['added -f a ', 'files'],
  ['added -f a --q', ['--quick']],
  ['added -f a --quick ', ['clusters-here']],
  ['unknown --', ['--help']],
])('completes "%s"', async (line, words) => {
  const found = await completionsFor(program, line.split(' '), ask);
  expect(found === 'files' ? found : found.map(({ word }) => word)).toEqual(words);
});

test('takes quotes off and puts variables in, and leaves commands as text', () => {
  const words = [`'a b'`, '"$DIR/x"', `'$DIR'`, 'a\\ b', '$(date)', '"op', ''];
  expect(typedWords(`${words.join('\0')}\0`, { DIR: '/d' })).toEqual([
    'a b',
    '/d/x',
    '$DIR',
    'a b',
    '$(date)',
    'op',
    '',
  ]);
});
