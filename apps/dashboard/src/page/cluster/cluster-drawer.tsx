import { Anchor, Badge, Drawer, Group, Paper, Stack, Tabs, Text } from '@mantine/core';
import type { JSX } from 'react';
import type { ClusterDetails, ServiceDetails } from '../../protocol.ts';
import { ActionButton, PauseButton } from '../parts/action.tsx';
import { Status } from '../parts/marks.tsx';
import { Loaded, Warning } from '../parts/notice.tsx';
import { timeOf } from '../parts/words.ts';
import { addressOf, CLOSED, go, linkTo, useAddress } from '../state/address.ts';
import { useReading } from '../state/api.ts';
import { useFleet } from '../state/fleet.ts';
import { History } from './history.tsx';
import { Values } from './values.tsx';
import { Health, Why } from './why.tsx';

/** One cluster, or one add-on on it. `covered` means that a dialog is open over the drawer and has the keyboard. */
export function ClusterDrawer({ covered }: { covered: boolean }): JSX.Element {
  const { cluster, service } = useAddress();
  return (
    <Drawer
      opened={cluster !== undefined}
      onClose={() => go(CLOSED)}
      closeOnEscape={!covered}
      position="right"
      size={720}
      transitionProps={{ duration: 120, exitDuration: 0 }}
      overlayProps={{ backgroundOpacity: 0.25 }}
      closeButtonProps={{ 'aria-label': 'Close' }}
      title={service ? `${service} on ${cluster}` : cluster}
    >
      {cluster !== undefined && <Content cluster={cluster} service={service} />}
    </Drawer>
  );
}

function Content({ cluster, service }: { cluster: string; service?: string }): JSX.Element {
  const reading = useReading<ClusterDetails>('cluster', { cluster }, useFleet().version);
  return (
    <Loaded of={reading}>
      {(details) => (service === undefined ? <Cluster {...details} /> : <Service details={details} name={service} />)}
    </Loaded>
  );
}

function Cluster(details: ClusterDetails): JSX.Element {
  const { cluster, mark, kubernetesVersion, pullMode, lastSeen, trouble, pause, labels, steerable, services } = details;
  const facts = [
    pullMode ? 'Pull mode' : 'Push mode',
    kubernetesVersion && `Kubernetes ${kubernetesVersion}`,
    lastSeen && `last seen ${timeOf(lastSeen)}`,
  ];
  return (
    <Stack>
      <Group>
        <Status state={mark} />
        <Text size="sm" c="dimmed" flex={1}>
          {facts.filter(Boolean).join(' · ')}
        </Text>
        {steerable && <PauseButton of={steerable} />}
      </Group>
      <Group gap={6}>
        {Object.entries(labels).map((pair) => (
          <Badge key={pair[0]} variant="default" tt="none" fw={500}>
            {pair.join('=')}
          </Badge>
        ))}
      </Group>
      {trouble && <Warning title={trouble.reason}>{trouble.message}</Warning>}
      {pause && pause !== trouble?.message && <Warning title="Paused">{pause}</Warning>}
      <Sections
        sections={{
          'Add-ons':
            services.length > 0 ? <AddOns {...details} /> : <Text c="dimmed">Nothing asks for an add-on here.</Text>,
          History: <History cluster={cluster} edition={services.map(editionOf).join()} />,
        }}
      />
    </Stack>
  );
}

function AddOns({ cluster, services }: ClusterDetails): JSX.Element {
  return (
    <Paper withBorder component="ul" className="list">
      {services.map(({ name, namespace, mark, version, declaredBy }) => (
        <li key={`${namespace}/${name} ${declaredBy}`}>
          <div className="grows">
            <Anchor size="sm" fw={600} {...linkTo(addressOf({ cluster, service: name }))}>
              {name}
            </Anchor>
            <Text size="xs" c="dimmed">
              {[version, declaredBy].filter(Boolean).join(' · ')}
            </Text>
          </div>
          <Status state={mark} />
        </li>
      ))}
    </Paper>
  );
}

/** Releases of one name, in several namespaces or from several declarations, share a cell. */
function Service({ details, name }: { details: ClusterDetails; name: string }): JSX.Element {
  const { cluster } = details;
  const namesakes = details.services.filter((service) => service.name === name);
  const releases = [...new Set(namesakes.map(({ namespace }) => `${namespace}/${name}`))];
  const edition = namesakes.map(editionOf).join();
  const each = (draw: (service: ServiceDetails) => JSX.Element): JSX.Element => (
    <Stack gap="xl">
      {namesakes.map((service, index) => (
        <div key={index}>{draw(service)}</div>
      ))}
    </Stack>
  );
  const history = <History {...{ cluster, edition }} service={name} />;
  const values = (
    <Stack gap="xl">
      {releases.map((service) => (
        <Values key={service} {...{ cluster, service, edition }} />
      ))}
    </Stack>
  );
  return (
    <Stack>
      {namesakes.map((service, index) => (
        <Summary key={index} {...service} />
      ))}
      {namesakes.length === 0 && <Text>Nothing asks for {name} on this cluster now.</Text>}
      <Anchor size="sm" w="fit-content" {...linkTo(addressOf({ cluster }))}>
        All of cluster {cluster}
      </Anchor>
      <Sections
        sections={
          namesakes.length === 0
            ? { History: history }
            : {
                Why: each((one) => <Why {...one} />),
                Health: each((one) => <Health {...one} />),
                Values: values,
                History: history,
              }
        }
      />
    </Stack>
  );
}

function Summary({
  mark,
  reason,
  namespace,
  version,
  revision,
  declaredBy,
  steerable,
  hasRollout,
}: ServiceDetails): JSX.Element {
  const facts = [
    version ? `Runs ${version}` : 'Not installed',
    revision && `revision ${revision}`,
    `namespace ${namespace}`,
  ];
  return (
    <Paper withBorder p="sm">
      <Group gap="sm">
        <Status state={mark} />
        <Text size="sm">{facts.filter(Boolean).join(' · ')}</Text>
      </Group>
      <Group gap="xs" mt="xs">
        <Text size="sm" c="dimmed" className="grows">
          Declared by {declaredBy}
        </Text>
        {hasRollout && (
          <Anchor size="sm" {...linkTo(addressOf({ rollout: declaredBy }))}>
            Its rollout
          </Anchor>
        )}
        {steerable && (mark === 'Failed' || reason === 'RolledBack') && (
          <ActionButton request={{ verb: 'retry', title: steerable.title }} />
        )}
        {steerable && <PauseButton of={steerable} />}
      </Group>
    </Paper>
  );
}

function Sections({ sections }: { sections: Record<string, JSX.Element> }): JSX.Element {
  const { tab } = useAddress();
  const names = Object.keys(sections);
  const open = names.find((name) => name.toLowerCase() === tab) ?? names[0];
  return (
    <Tabs value={open} keepMounted={false} onChange={(name) => go({ tab: name?.toLowerCase() }, { replace: true })}>
      <Tabs.List>
        {names.map((name) => (
          <Tabs.Tab key={name} value={name}>
            {name}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {names.map((name) => (
        <Tabs.Panel key={name} value={name} pt="md">
          {sections[name]}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}

/** Changes whenever the values or the history may have. */
function editionOf({ state, reason, version, revision }: ServiceDetails): string {
  return [state, reason, version, revision].join(' ');
}
