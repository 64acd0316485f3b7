import type { ChartReport } from '@beachhead/fleet';
import { Button, Group, Kbd, NativeSelect, Paper, Stack, Table, Text, TextInput, Title } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { Search, SearchX, Server } from 'lucide-react';
import { useMemo, useRef, type JSX } from 'react';
import type { Overview, Row } from '../../protocol.ts';
import { lookOf, Status } from '../parts/marks.tsx';
import { Notice, Warning } from '../parts/notice.tsx';
import { counted } from '../parts/words.ts';
import { go, useAddress } from '../state/address.ts';
import { AttentionList } from './attention-list.tsx';
import { filtered, totalOf, type Total } from './filter.ts';
import { Grid } from './grid.tsx';

const TOTALS: [total: Total, word: string, looksLike: string][] = [
  ['broken', 'broken', 'Failed'],
  ['changing', 'changing or held', 'Pending'],
  ['paused', 'paused', 'Paused'],
  ['ready', 'ready', 'Ready'],
];
const NO_FILTER = { q: undefined, state: undefined, addon: undefined, namespace: undefined };

export function FleetScreen({ overview, rows }: { overview: Overview; rows: readonly Row[] }): JSX.Element {
  const { attention, charts, warnings } = overview;
  const notices = warnings.map((warning) => <Warning key={warning}>{warning}</Warning>);
  if (rows.length + charts.length === 0) {
    return (
      <>
        {notices}
        <Notice icon={Server} title="No clusters yet" command="beachhead cluster add --help">
          Register a cluster, and it appears here. One that the hub cannot reach can join with "beachhead cluster join".
        </Notice>
      </>
    );
  }
  return (
    <>
      <Stack gap="sm">
        <Title order={2}>{verdictOn(overview, rows)}</Title>
        {rows.length > 0 && <Totals rows={rows} />}
      </Stack>
      {notices}
      {attention.length > 0 && <AttentionList items={attention} />}
      {rows.length > 0 && <Clusters all={rows} />}
      {charts.length > 0 && <Charts charts={charts} />}
    </>
  );
}

function verdictOn({ attention, warnings, charts }: Overview, rows: readonly Row[]): string {
  const open = attention.filter(({ kind }) => kind !== 'Paused').length;
  if (open > 0) return `${counted(open, 'thing')} ${open === 1 ? 'needs' : 'need'} a person`;
  if (warnings.length > 0)
    return `No cluster is broken, but there ${warnings.length === 1 ? 'is a warning' : 'are warnings'}`;
  const atRest = rows.every((row) => totalOf(row) === 'ready') && charts.every(({ state }) => state === 'Ready');
  return atRest ? 'Everything runs as declared' : 'Nothing is broken';
}

function Totals({ rows }: { rows: readonly Row[] }): JSX.Element {
  const { state } = useAddress();
  const totals = useMemo(() => rows.map(totalOf), [rows]);
  return (
    <div className="totals" role="group" aria-label="Clusters by state">
      {TOTALS.map(([total, word, looksLike]) => {
        const count = totals.filter((one) => one === total).length;
        const { tone, Icon } = lookOf(looksLike);
        return (
          <button
            key={total}
            data-tone={count > 0 ? tone : 'quiet'}
            aria-pressed={state === total}
            onClick={() => go({ state: state === total ? undefined : total })}
          >
            <Icon size={22} aria-hidden />
            <strong>{count.toLocaleString('en')}</strong>{' '}
            <span>{`${count === 1 ? 'cluster' : 'clusters'} ${word}`}</span>
          </button>
        );
      })}
    </div>
  );
}

function Clusters({ all }: { all: readonly Row[] }): JSX.Element {
  const { q, state, addon, namespace } = useAddress();
  const { rows, addOns } = useMemo(
    () => filtered(all, { q, state, addon, namespace }),
    [all, q, state, addon, namespace],
  );
  const everyAddOn = useMemo(() => [...new Set(all.flatMap(({ cells }) => cells.map(([name]) => name)))].sort(), [all]);
  const namespaces = useMemo(() => [...new Set(all.map(({ key }) => key.split('/')[0] ?? ''))], [all]);
  const search = useRef<HTMLInputElement>(null);
  useHotkeys([['/', () => search.current?.focus()]]);
  const isFiltered = Boolean(q ?? state ?? addon ?? namespace);
  const choice = (label: string, name: 'addon' | 'namespace', value = '', options: string[]): JSX.Element => (
    <NativeSelect
      aria-label={label}
      value={value}
      data={[{ value: '', label: `Every ${label.toLowerCase()}` }, ...new Set([...options, ...(value ? [value] : [])])]}
      onChange={({ target }) => go({ [name]: target.value })}
    />
  );
  return (
    <Stack component="section" aria-label="Clusters" gap="sm">
      <Group gap="xs">
        <TextInput
          ref={search}
          type="search"
          flex="1 1 260px"
          maw={460}
          aria-label="Search"
          placeholder="Cluster, add-on, version or label=value"
          leftSection={<Search size={16} aria-hidden />}
          rightSection={!q && <Kbd size="xs">/</Kbd>}
          value={q ?? ''}
          onChange={({ target }) => go({ q: target.value }, { replace: true })}
        />
        {choice('Add-on', 'addon', addon, everyAddOn)}
        {(namespaces.length > 1 || namespace) && choice('Namespace', 'namespace', namespace, namespaces)}
        {isFiltered && (
          <Button variant="default" onClick={() => go(NO_FILTER)}>
            Clear filters
          </Button>
        )}
        <Text size="sm" c="dimmed" ml="auto" role="status">
          {isFiltered && `${rows.length.toLocaleString('en')} of `}
          {counted(all.length, 'cluster')}
        </Text>
      </Group>
      {rows.length > 0 ? (
        <Grid rows={rows} addOns={addOns} withNamespaces={namespaces.length > 1} />
      ) : (
        <Notice icon={SearchX} title="No cluster matches" />
      )}
    </Stack>
  );
}

function Charts({ charts }: { charts: ChartReport[] }): JSX.Element {
  return (
    <Paper withBorder component="section" aria-label="HelmCharts" p="sm">
      <Title order={3} size="h5" px="xs">
        chart-operator's HelmCharts
      </Title>
      <Table fz="sm">
        <Table.Tbody>
          {charts.map(({ namespace, name, state, chart, version, message }) => (
            <Table.Tr key={`${namespace}/${name}`}>
              <Table.Th scope="row">{`${namespace}/${name}`}</Table.Th>
              <Table.Td>
                <Status state={state} />
              </Table.Td>
              <Table.Td>{message ?? [chart, version].join(' ')}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Paper>
  );
}
