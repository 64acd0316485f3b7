import { Alert, Center, Code, Loader, Stack, Text, Title } from '@mantine/core';
import { TriangleAlert, type LucideIcon } from 'lucide-react';
import { Component, type JSX, type ReactNode } from 'react';
import type { Reading } from '../state/api.ts';

interface NoticeProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  command?: string;
}

/** A placeholder that explains why there is nothing to show. */
export function Notice({ icon: Icon, title, children, command }: NoticeProps): JSX.Element {
  return (
    <Stack align="center" gap="sm" py={64} mx="auto" maw={620} ta="center" role="status">
      <Icon size={40} strokeWidth={1.5} aria-hidden />
      <Title order={2} size="h3">
        {title}
      </Title>
      <Text c="dimmed">{children}</Text>
      {command && <Code block>{command}</Code>}
    </Stack>
  );
}

export function Warning({ title, children }: { title?: string; children: ReactNode }): JSX.Element {
  return (
    <Alert className="warning" title={title} icon={<TriangleAlert size={18} aria-hidden />}>
      {children}
    </Alert>
  );
}

export function Loaded<T>({ of, children }: { of: Reading<T>; children: (data: T) => ReactNode }): ReactNode {
  if (of.error !== undefined) return <Warning>{of.error}</Warning>;
  if (of.data !== undefined) return children(of.data);
  return (
    <Center py="xl">
      <Loader size="sm" role="status" aria-label="Reading" />
    </Center>
  );
}

/** An error boundary. React would leave a blank page, which on a wall display looks as if all were well. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Notice icon={TriangleAlert} title="The page has failed" command="beachhead status -A">
        {this.state.error.message}. Reload it, or ask the command.
      </Notice>
    );
  }
}
