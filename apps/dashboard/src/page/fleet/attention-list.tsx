import { Button, Group, Paper, Text } from '@mantine/core';
import { useState, type JSX } from 'react';
import type { Attention } from '../../protocol.ts';
import { ActionButton } from '../parts/action.tsx';
import { StatusIcon } from '../parts/marks.tsx';
import { addressOf, linkTo } from '../state/address.ts';

/** More would push the grid off the first screen. */
const SHOWN = 4;

export function AttentionList({ items }: { items: Attention[] }): JSX.Element {
  const [all, setAll] = useState(false);
  return (
    <Paper withBorder component="section" aria-label="What needs a person">
      <ul className="list">
        {(all ? items : items.slice(0, SHOWN)).map((item) => (
          <Item key={item.id} {...item} />
        ))}
        {items.length > SHOWN && (
          <li>
            <Button size="compact-sm" variant="default" aria-expanded={all} onClick={() => setAll(!all)}>
              {all ? 'Show fewer' : `Show all ${items.length}`}
            </Button>
          </li>
        )}
      </ul>
    </Paper>
  );
}

function Item({ kind, title, message, clusters, count, place, action }: Attention): JSX.Element {
  const more = count > clusters.length ? ` and ${(count - clusters.length).toLocaleString('en')} more` : '';
  const word = place?.rollout ? 'Stages' : 'Why';
  return (
    <li>
      <StatusIcon state={kind} />
      <div className="grows">
        <Text size="sm">
          <strong>{title}</strong>
          {count > 0 && <Text span inherit c="dimmed">{` · ${clusters.join(', ')}${more}`}</Text>}
        </Text>
        {message && (
          <Text size="sm" c="dimmed" lineClamp={2}>
            {message}
          </Text>
        )}
      </div>
      <Group gap="xs" wrap="nowrap" ml="auto">
        {place && (
          <Button
            component="a"
            size="xs"
            variant="default"
            aria-label={`${word}: ${title}`}
            {...linkTo(addressOf(place))}
          >
            {word}
          </Button>
        )}
        {action && <ActionButton request={action} />}
      </Group>
    </li>
  );
}
