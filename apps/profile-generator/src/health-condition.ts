import { findCondition, type Condition, type Fact, type Hub, type KubeObject } from '@beachhead/core';

type Declared = KubeObject & { status?: { conditions?: Condition[] } };

/** Records an event when a declaration turns Degraded, and when it is healthy again after that. */
export function announceHealth(hub: Hub, source: Declared, { status, message }: Fact): void {
  const before = findCondition(source.status?.conditions, 'Healthy')?.status;
  if (status === 'False' && before !== 'False') hub.event(source, { type: 'Warning', reason: 'Degraded', message });
  if (status === 'True' && before === 'False') hub.event(source, { type: 'Normal', reason: 'Healthy', message });
}

/** The condition Healthy of a declaration of which nothing else could be worked out. */
export const HEALTH_UNKNOWN: Fact = {
  type: 'Healthy',
  status: 'Unknown',
  reason: 'Unknown',
  message: 'it is not known until the cause in Ready is mended',
};
