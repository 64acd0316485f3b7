import { type AnyObject, type CustomResourceDefinition, findCondition, StatusSync } from '@beachhead/core';
import { expect } from '@jest/globals';
import { standInCrd, type Scope } from '../../fixtures/stand-in-crd.ts';
import type { TestCluster } from '../../harness/index.ts';

/** A kind like Argo's Workflow. With no status subresource, one apply sets its phase. */
export function workflowCrd(group: string, scope?: Scope): CustomResourceDefinition {
  return standInCrd(group, 'Workflow', { version: 'v1alpha1', scope });
}

export function workflow(group: string, metadata: AnyObject['metadata'], status: object): AnyObject {
  return { apiVersion: `${group}/v1alpha1`, kind: 'Workflow', metadata, status };
}

/** It asks for `.status.phase`, unless `spec` has other fields. */
export function syncOf(metadata: AnyObject['metadata'], resource: object, spec: object = {}): AnyObject {
  const fields = [{ name: 'phase', jsonPath: '.status.phase' }];
  return { apiVersion: StatusSync.apiVersion, kind: StatusSync.kind, metadata, spec: { resource, fields, ...spec } };
}

/** Waits until the status describes the present spec, and the cluster's entry matches. */
export function shown(
  hub: TestCluster,
  sync: AnyObject['metadata'],
  entry: Record<string, unknown>,
): Promise<StatusSync> {
  return hub.waitFor(StatusSync, sync, ({ metadata, status }) => {
    expect(status?.observedGeneration).toBe(metadata.generation);
    expect(status?.clusters?.find(({ name }) => name === (entry.name ?? 'edge-1'))).toMatchObject(entry);
  });
}

export function stalled(hub: TestCluster, sync: AnyObject['metadata'], message: string): Promise<StatusSync> {
  return hub.waitFor(StatusSync, sync, ({ status }) => {
    expect(findCondition(status?.conditions, 'Stalled')?.message).toContain(message);
  });
}
