import { Alert, Center, Code, Loader, Stack, Text, Title } from '@mantine/core';
import { TriangleAlert, type LucideIcon } from 'lucide-react';
import type { JSX, ReactNode } from 'react';
import type { Reading } from '../state/api.ts';

interface NoticeProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  command?: string;
}

/** Stands where there is nothing to show, and says why. */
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
