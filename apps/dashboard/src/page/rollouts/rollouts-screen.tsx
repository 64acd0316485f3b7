import type { StageReport } from '@beachhead/fleet';
import { Anchor, Button, Group, Paper, Progress, Stack, Text, Title } from '@mantine/core';
import { useInterval } from '@mantine/hooks';
import { Milestone } from 'lucide-react';
import { useState, type JSX } from 'react';
import type { Overview, RolloutDetails, RolloutSummary } from '../../protocol.ts';
import { ActionButton, PauseButton } from '../parts/action.tsx';
import { Status } from '../parts/marks.tsx';
import { Loaded, Notice } from '../parts/notice.tsx';
import { counted, durationOf, timeOf } from '../parts/words.ts';
import { addressOf, linkTo, useAddress } from '../state/address.ts';
import { useReading } from '../state/api.ts';
import { useFleet } from '../state/fleet.ts';

const CLUSTERS_SHOWN = 12;
const URGENCY: StageReport['clusters'][number]['state'][] = ['Failed', 'Away', 'Changing', 'Waiting', 'Exempt', 'Done'];

export function RolloutsScreen({ rollouts }: Overview): JSX.Element {
  const { rollout } = useAddress();
  const ordered = rollouts.toSorted((a, b) => Number(a.phase === 'Complete') - Number(b.phase === 'Complete'));
  const chosen = rollout ?? ordered[0]?.declaration;
  if (chosen === undefined) {
    return (
      <Notice icon={Milestone} title="No rollouts">
        Without a policy, an edit reaches every cluster at once. Give a MultiClusterService a spec.rollout to have it go
        in stages.
      </Notice>
    );
  }
  return (
    <div className="rollouts">
      <nav aria-label="Rollouts">
        {ordered.map(({ declaration, phase, paused, done, total }) => (
          <a key={declaration} {...linkTo(addressOf({ rollout: declaration }))} aria-current={declaration === chosen}>
            <Text size="sm" fw={600}>
              {declaration}
            </Text>
            <Group justify="space-between" gap="xs" mt={4}>
              <Status state={paused ? 'Paused' : phase} />
              <Text size="xs" c="dimmed">{`${done} of ${total}`}</Text>
            </Group>
          </a>
        ))}
      </nav>
      <Rollout title={chosen} />
    </div>
  );
}

function Rollout({ title }: { title: string }): JSX.Element {
  const reading = useReading<RolloutDetails>('rollout', { rollout: title }, useFleet().version);
  return (
    <Stack component="section" aria-label={`Rollout of ${title}`} miw={0}>
      <Loaded of={reading}>
        {({ stages, steerable, ...rollout }) => (
          <>
            <Group gap="sm">
              <Title order={2}>{title}</Title>
              <Status state={rollout.phase} />
              {rollout.paused && <Status state="Paused" />}
              {steerable && (
                <Group gap="xs" ml="auto">
                  {['Halted', 'RolledBack'].includes(rollout.phase) && (
                    <ActionButton request={{ verb: 'retry', title }} />
                  )}
                  <PauseButton of={steerable} />
                  {rollout.phase === 'AwaitingApproval' && <ActionButton request={{ verb: 'promote', title }} />}
                </Group>
              )}
            </Group>
            <Text size="sm">{rollout.message.replace(/^./, (first) => first.toUpperCase())}</Text>
            <ol className="stages" aria-label="Stages">
              {stages.map((stage, index) => (
                <Stage key={stage.name} number={index + 1} {...{ stage, rollout }} />
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </Stack>
  );
}

function Stage({
  number,
  stage,
  rollout,
}: {
  number: number;
  stage: StageReport;
  rollout: RolloutSummary;
}): JSX.Element {
  const { name, state, soak, approval, clusters } = stage;
  const [all, setAll] = useState(false);
  const done = clusters.filter((one) => one.state === 'Done').length;
  const ordered = clusters.toSorted((a, b) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state));
  const facts = [
    `${done} of ${counted(clusters.length, 'cluster')} done`,
    approval && 'needs approval',
    soak > 0 && `soaks for ${durationOf(soak)}`,
  ];
  return (
    <Paper withBorder component="li" p="md" aria-label={`Stage ${name}`} aria-current={state === 'Current' && 'step'}>
      <Group justify="space-between" gap="xs">
        <Title order={3} size="h5">{`${number}. ${name}`}</Title>
        <Status state={state === 'Current' ? rollout.phase : state} />
      </Group>
      <Text size="xs" c="dimmed" mt={4} mb="xs">
        {facts.filter(Boolean).join(' · ')}
      </Text>
      <Progress
        aria-label={`Clusters of ${name} that are done`}
        size="sm"
        value={(100 * done) / (clusters.length || 1)}
      />
      {state === 'Current' && rollout.soakEnds && <Countdown ends={rollout.soakEnds} />}
      <ul className="members">
        {(all ? ordered : ordered.slice(0, CLUSTERS_SHOWN)).map(({ cluster, state, message }) => (
          <li key={cluster}>
            <Group justify="space-between" gap="xs" wrap="nowrap">
              <Anchor size="sm" {...linkTo(addressOf({ cluster }))}>
                {cluster}
              </Anchor>
              <Status state={state} />
            </Group>
            {message && (
              <Text size="xs" c="dimmed" lineClamp={4}>
                {message}
              </Text>
            )}
          </li>
        ))}
      </ul>
      {clusters.length > CLUSTERS_SHOWN && (
        <Button size="compact-xs" variant="default" mt="xs" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${clusters.length}`}
        </Button>
      )}
    </Paper>
  );
}

function Countdown({ ends }: { ends: string }): JSX.Element {
  const [now, setNow] = useState(Date.now);
  useInterval(() => setNow(Date.now()), 1000, { autoInvoke: true });
  return (
    <Paper p="xs" mt="sm" className="callout" data-tone="busy">
      <Text size="sm" role="timer">
        <strong>{durationOf(Date.parse(ends) - now)} left</strong> of the soak
      </Text>
      <Text size="xs">Until {timeOf(ends)}, if it stays healthy</Text>
    </Paper>
  );
}
