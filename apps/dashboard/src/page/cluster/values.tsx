import type { EffectiveValues } from '@beachhead/fleet';
import { Code, Stack, Table, Text, TextInput } from '@mantine/core';
import { Lock } from 'lucide-react';
import { useState, type JSX } from 'react';
import { Loaded, Warning } from '../parts/notice.tsx';
import { counted } from '../parts/words.ts';
import { useReading } from '../state/api.ts';

/** A large chart has thousands of defaults. */
const SHOWN = 300;

export function Values({ edition, ...query }: { cluster: string; service: string; edition: string }): JSX.Element {
  return <Loaded of={useReading<EffectiveValues>('values', query, edition)}>{(data) => <Layers {...data} />}</Loaded>;
}

function Layers({ release, layers, values, warnings }: EffectiveValues): JSX.Element {
  const [search, setSearch] = useState('');
  const defaults = layers.filter(({ kind }) => kind === 'Chart').map(({ name }) => name);
  const gaps = layers.flatMap(({ name, missing }) => (missing ? `Missing layer, ${name}: ${missing}` : []));
  const found = values
    .filter(({ path }) => path.toLowerCase().includes(search.trim().toLowerCase()))
    .toSorted((a, b) => Number(defaults.includes(a.layer)) - Number(defaults.includes(b.layer)));
  return (
    <Stack gap="sm">
      {[...gaps, ...warnings].map((warning) => (
        <Warning key={warning}>{warning}</Warning>
      ))}
      <Text size="sm" c="dimmed">
        What the hub asks of release {release} now. The chart's defaults come last.
      </Text>
      <TextInput
        type="search"
        size="xs"
        aria-label="Find a value"
        placeholder="Find a value"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <Table fz="sm" layout="fixed">
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Path</Table.Th>
            <Table.Th>Value</Table.Th>
            <Table.Th>Layer</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {found.slice(0, SHOWN).map(({ path, value, layer, masked, uncertain }, index) => (
            <Table.Tr key={index}>
              <Table.Td ff="monospace" fz="xs">
                {path}
              </Table.Td>
              <Table.Td>
                {masked ? (
                  <span className="status" data-tone="quiet">
                    <Lock size={13} aria-hidden /> masked
                  </span>
                ) : (
                  <Code>{JSON.stringify(value)}</Code>
                )}
              </Table.Td>
              <Table.Td c="dimmed" fz="xs">
                {layer}
                {uncertain && ', unless a layer that could not be read replaces it'}
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {found.length === 0 && <Text size="sm">{search ? 'No value has such a path.' : 'It has no values.'}</Text>}
      {found.length > SHOWN && <Text size="sm">Search to see {counted(found.length - SHOWN, 'more value')}.</Text>}
    </Stack>
  );
}
