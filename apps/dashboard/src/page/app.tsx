import {
  ActionIcon,
  Container,
  Group,
  Stack,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from '@mantine/core';
import { useDocumentTitle, useFavicon, useFocusReturn } from '@mantine/hooks';
import { Anchor, CircleDashed, KeyRound, Lock, Moon, Radio, Sun, Unplug } from 'lucide-react';
import { useState, type JSX } from 'react';
import type { ActionRequest } from '../protocol.ts';
import { ClusterDrawer } from './cluster/cluster-drawer.tsx';
import { FleetScreen } from './fleet/fleet-screen.tsx';
import { AskContext, Confirmation } from './parts/action.tsx';
import { Notice, Warning } from './parts/notice.tsx';
import { timeOf } from './parts/words.ts';
import { RolloutsScreen } from './rollouts/rollouts-screen.tsx';
import { CLOSED, linkTo, useAddress } from './state/address.ts';
import { useFleet, type Fleet } from './state/fleet.ts';

export function App(): JSX.Element {
  const fleet = useFleet();
  const [request, setRequest] = useState<ActionRequest>();
  useFocusReturn({ opened: request !== undefined });
  useTab(fleet);
  return (
    <AskContext value={setRequest}>
      <Header {...fleet} />
      <Container component="main" fluid py="lg" className="gutters">
        <Stack gap="lg">
          <Staleness {...fleet} />
          <Screen {...fleet} />
        </Stack>
      </Container>
      {fleet.overview && <ClusterDrawer covered={request !== undefined} />}
      {request && <Confirmation request={request} onClose={() => setRequest(undefined)} />}
    </AskContext>
  );
}

function isLive({ server, hub }: Fleet): boolean {
  return server === 'Answering' && hub?.state === 'Live';
}

/** Sets the tab's title and icon, so that a background tab shows whether anything needs attention. */
function useTab(fleet: Fleet): void {
  const open = fleet.overview?.attention.filter(({ kind }) => kind !== 'Paused').length ?? 0;
  const [sign, colour] = !isLive(fleet) ? ['?', '#666'] : open > 0 ? ['!', '#c92a2a'] : ['✓', '#2b8a3e'];
  useDocumentTitle(`${!isLive(fleet) ? '(not live) ' : open > 0 ? `(${open}) ` : ''}Beachhead`);
  const icon = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="8" fill="${colour}"/><text x="8" y="12.5" font-size="12" font-weight="bold" text-anchor="middle" fill="#fff">${sign}</text></svg>`;
  useFavicon(`data:image/svg+xml,${encodeURIComponent(icon)}`);
}

function Header(fleet: Fleet): JSX.Element {
  const { view } = useAddress();
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  const { hub, overview } = fleet;
  const underWay = overview?.rollouts.filter(({ phase }) => phase !== 'Complete').length ?? 0;
  return (
    <header className="header gutters">
      <Text component="h1" className="brand">
        <Anchor size={20} aria-hidden /> <span>Beachhead</span>
      </Text>
      <nav aria-label="Screens">
        <a {...linkTo({ ...CLOSED, view: undefined, rollout: undefined })} aria-current={view !== 'rollouts' && 'page'}>
          Fleet
        </a>
        <a
          {...linkTo({ ...CLOSED, view: 'rollouts', rollout: undefined })}
          aria-current={view === 'rollouts' && 'page'}
        >
          Rollouts {underWay > 0 && <span className="count">{underWay}</span>}
        </a>
      </nav>
      <Group gap="sm" ml="auto" wrap="nowrap" miw={0}>
        <Text size="xs" c="dimmed" truncate visibleFrom="sm">
          {hub && `${hub.server} · ${hub.namespace ? `namespace ${hub.namespace}` : 'all namespaces'}`}
        </Text>
        <span className="status" role="status" data-tone={isLive(fleet) ? 'good' : 'quiet'}>
          {isLive(fleet) ? <Radio size={15} aria-hidden /> : <Unplug size={15} aria-hidden />}
          {isLive(fleet) ? 'Live' : 'Not live'}
        </span>
        <ActionIcon variant="default" aria-label={`Use ${other} colours`} onClick={() => setColorScheme(other)}>
          {other === 'dark' ? <Moon size={16} aria-hidden /> : <Sun size={16} aria-hidden />}
        </ActionIcon>
      </Group>
    </header>
  );
}

function Staleness({ server, hub, overview }: Fleet): JSX.Element | undefined {
  if (server === 'Gone') {
    return (
      <Warning title="The dashboard has stopped">
        What you see may be out of date. Run "beachhead dashboard" again, and open the address that it prints.
      </Warning>
    );
  }
  if (hub?.state !== 'Lost' || !overview) return undefined;
  return (
    <Warning title="The hub is lost">
      This is the fleet as it stood at {timeOf(hub.since ?? '')}. The page keeps trying. The cause: {hub.message}
    </Warning>
  );
}

function Screen({ server, hub, overview, rows }: Fleet): JSX.Element {
  const { view } = useAddress();
  if (server === 'WrongToken') {
    return (
      <Notice icon={KeyRound} title="This page needs its token" command="beachhead dashboard">
        Open the whole address that the command printed. Each run has a new one.
      </Notice>
    );
  }
  if (overview) return view === 'rollouts' ? <RolloutsScreen {...overview} /> : <FleetScreen {...{ overview, rows }} />;
  const [icon, title] = (
    {
      Forbidden: [Lock, 'You may not see this fleet'],
      NotAHub: [CircleDashed, 'This cluster is not a hub'],
      Lost: [Unplug, 'The hub cannot be reached'],
      Reading: [Radio, 'Reading the hub'],
      Live: [Radio, 'Reading the hub'],
    } as const
  )[hub?.state ?? 'Reading'];
  return (
    <Notice icon={icon} title={title}>
      {hub?.message && `${hub.message.replace(/^you/, 'You').replace(/\.?$/, '.')} The page keeps trying.`}
    </Notice>
  );
}
