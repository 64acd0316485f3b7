import type { ClusterHistory, HistoryItem } from '@beachhead/fleet';
import { Paper, Stack, Text } from '@mantine/core';
import { useInterval } from '@mantine/hooks';
import { useState, type JSX } from 'react';
import { Status } from '../parts/marks.tsx';
import { Loaded, Warning } from '../parts/notice.tsx';
import { timeOf } from '../parts/words.ts';
import { useReading } from '../state/api.ts';

/** Polled, since the history is written a little after a change, and a drift repair changes no state. */
const REFRESH = 3000;

export function History({ edition, ...query }: { cluster: string; service?: string; edition: string }): JSX.Element {
  const [tick, setTick] = useState(0);
  useInterval(() => document.hidden || setTick((last) => last + 1), REFRESH, { autoInvoke: true });
  return (
    <Loaded of={useReading<ClusterHistory>('history', query, `${edition} ${tick}`)}>
      {({ entries, warnings }) => (
        <Stack gap="sm">
          {warnings.map((warning) => (
            <Warning key={warning}>{warning}</Warning>
          ))}
          {entries.length + warnings.length === 0 && <Text size="sm">Nothing has happened here yet.</Text>}
          {entries.length > 0 && (
            <Paper withBorder component="ol" className="list" aria-label="History, newest first">
              {entries.map((entry, index) => (
                <Entry key={index} {...entry} />
              ))}
            </Paper>
          )}
        </Stack>
      )}
    </Loaded>
  );
}

function Entry({
  time,
  release,
  from,
  to,
  attempted,
  why,
  result,
  message,
  count,
  declaredBy,
}: HistoryItem): JSX.Element {
  const stateOf = (side: HistoryItem['from']): string | undefined =>
    side && [side.version, side.revision && `(revision ${side.revision})`].filter(Boolean).join(' ');
  const change = [...new Set([stateOf(from), attempted ?? stateOf(to)])].filter(Boolean).join(' → ');
  return (
    <li>
      <div className="grows">
        <Text size="sm">
          <strong>{release}</strong> {change}
        </Text>
        <Text size="sm">{[why, message].filter(Boolean).join(': ')}</Text>
        <Text size="xs" c="dimmed">
          <time dateTime={time}>{timeOf(time)}</time> · {declaredBy}
          {count !== undefined && count > 1 && ` · ${count} times`}
        </Text>
      </div>
      <Status state={result} />
    </li>
  );
}
