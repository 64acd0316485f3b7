import { Button, Code, Group, Modal, Stack, Table, Text } from '@mantine/core';
import type { Steerable } from '@beachhead/fleet';
import { createContext, useContext, useEffect, useState, type Context, type JSX } from 'react';
import type { ActionRequest, Preview } from '../../protocol.ts';
import { call, messageOf, type Reading } from '../state/api.ts';
import { Loaded, Warning } from './notice.tsx';
import { counted } from './words.ts';

type Ask = (request: ActionRequest) => void;

/**
 * Opens the confirmation dialog. The app owns it, since the button that opened it disappears once the action is done.
 */
export const AskContext: Context<Ask> = createContext<Ask>(() => undefined);

const WORDS: Record<ActionRequest['verb'], string> = {
  promote: 'Promote',
  pause: 'Pause',
  resume: 'Resume',
  retry: 'Retry',
  approve: 'Approve',
};

export function ActionButton({ request, label }: { request: ActionRequest; label?: string }): JSX.Element {
  const ask = useContext(AskContext);
  const word = label ?? WORDS[request.verb];
  const name = `${word}: ${'chart' in request ? `removals of ${request.chart}` : request.title}`;
  return (
    <Button
      size="xs"
      variant={request.verb === 'promote' ? 'filled' : 'default'}
      aria-label={name}
      onClick={() => ask(request)}
    >
      {word}…
    </Button>
  );
}

export function PauseButton({ of: { title, paused, isCluster } }: { of: Steerable }): JSX.Element {
  const verb = paused ? 'resume' : 'pause';
  return <ActionButton request={{ verb, title }} label={isCluster ? `${WORDS[verb]} cluster` : undefined} />;
}

/** Lists what an action will touch, and runs it only once the user confirms. */
export function Confirmation({ request, onClose }: { request: ActionRequest; onClose: () => void }): JSX.Element {
  const [preview, setPreview] = useState<Reading<Preview>>({});
  const [outcome, setOutcome] = useState<{ busy?: true; done?: string; error?: string }>({});
  const look = (): Promise<void> =>
    call<Preview>('preview', {}, { body: request }).then(
      (data) => setPreview({ data }),
      (error: unknown) => setPreview({ error: messageOf(error) }),
    );
  useEffect(() => void look(), [request]);

  async function confirm({ seal }: Preview): Promise<void> {
    setOutcome({ busy: true });
    try {
      setOutcome({ done: (await call<{ message: string }>('act', { seal }, { body: request })).message });
    } catch (error) {
      await look();
      setOutcome({ error: messageOf(error) });
    }
  }

  const { data } = preview;
  return (
    <Modal
      opened
      onClose={onClose}
      size="lg"
      zIndex={300}
      title={data?.question ?? WORDS[request.verb]}
      closeButtonProps={{ 'aria-label': 'Dismiss' }}
    >
      <Stack>
        {outcome.error && <Warning>{outcome.error}</Warning>}
        {outcome.done ? (
          <Text role="status">{outcome.done}</Text>
        ) : (
          <Loaded of={preview}>{(one) => <Touches {...one} />}</Loaded>
        )}
        <Group justify="flex-end">
          <Button
            key={outcome.done}
            variant="default"
            onClick={onClose}
            data-autofocus
            autoFocus={Boolean(outcome.done)}
          >
            {outcome.done ? 'Done' : 'Cancel'}
          </Button>
          {data && !outcome.done && (
            <Button
              color={request.verb === 'approve' ? 'red.9' : undefined}
              disabled={data.refusal !== undefined}
              loading={outcome.busy}
              onClick={() => void confirm(data)}
            >
              {request.verb === 'approve' ? 'Uninstall' : WORDS[request.verb]}
            </Button>
          )}
        </Group>
      </Stack>
    </Modal>
  );
}

function Touches({ effect, touches, caveat, command, refusal }: Preview): JSX.Element {
  const clusters = new Set(touches.map(({ cluster }) => cluster)).size;
  return (
    <>
      {refusal && <Warning>{refusal}</Warning>}
      <Text size="sm">{effect}</Text>
      <Text size="sm" fw={600}>
        {clusters > 0 ? `It touches ${counted(clusters, 'cluster')}:` : 'It touches no cluster at present.'}
      </Text>
      {clusters > 0 && (
        <div className="scroller" role="region" aria-label="What it touches" tabIndex={0}>
          <Table fz="sm">
            <Table.Tbody>
              {touches.map(({ cluster, what }, index) => (
                <Table.Tr key={index}>
                  <Table.Th scope="row">{cluster}</Table.Th>
                  <Table.Td>{what}</Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </div>
      )}
      {caveat && <Warning>{caveat}</Warning>}
      <Code block>{command}</Code>
    </>
  );
}
