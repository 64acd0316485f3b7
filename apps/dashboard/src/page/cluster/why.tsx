import { Paper, Stack, Text } from '@mantine/core';
import type { JSX } from 'react';
import type { ServiceDetails } from '../../protocol.ts';
import { Status, StatusIcon } from '../parts/marks.tsx';
import { Warning } from '../parts/notice.tsx';

/** Shows the cause and fix of the first broken link, then every link from the declaration to the release. */
export function Why({ diagnosis, message }: ServiceDetails): JSX.Element {
  const { links = [], fault } = diagnosis ?? {};
  return (
    <Stack>
      <Paper p="sm" className="callout" data-tone={fault ? (fault.state === 'broken' ? 'bad' : 'busy') : 'good'}>
        <Text size="sm" fw={650}>
          {fault ? `It is ${fault.state} at its ${fault.link}: ${fault.reason}` : 'Every link is sound'}
        </Text>
        <Text size="sm">{fault?.message ?? message}</Text>
      </Paper>
      <ol className="chain" aria-label="From the declaration to the release">
        {links.map(({ link, object, detail, state }, index) => (
          <li key={index} aria-current={link === fault?.link && 'step'}>
            <StatusIcon state={state} />
            <div className="grows">
              <Text size="sm" fw={link === fault?.link ? 650 : undefined}>
                {object}
              </Text>
              <Text size="xs" c="dimmed">
                {[link, state === 'unread' ? 'could not be read' : detail].filter(Boolean).join(' · ')}
              </Text>
            </div>
          </li>
        ))}
      </ol>
    </Stack>
  );
}

export function Health({ health, healthMessage, drift, version }: ServiceDetails): JSX.Element {
  if (!health) {
    return (
      <Text size="sm">
        {version ? 'Its health is not being watched at present.' : 'Nothing runs yet, so there is no health to tell.'}
      </Text>
    );
  }
  return (
    <Stack gap="xs" align="flex-start">
      <Status state={health} />
      <Text size="sm">
        {healthMessage ?? (health === 'Healthy' && 'Its workloads are ready, and its checks pass.')}
      </Text>
      {drift && <Warning title="It has drifted">{drift}</Warning>}
    </Stack>
  );
}
