import { type AnyObject, type Kind, kindAt } from '@beachhead/core';

export const Job: Kind<AnyObject> = kindAt({ apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true });

export const STAND_IN = 'beachhead.dev/stand-in';
export const KEEP: Record<string, string> = { 'helm.sh/resource-policy': 'keep' };

type Outcome = 'ready' | 'pending' | 'failed';

export function configMap(name: string, data: Record<string, string> = {}, metadata: object = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...metadata }, data };
}

export function deployment(name: string, outcome: Outcome = 'ready', container: object = {}, spec: object = {}) {
  const labels = { app: name };
  const containers = [{ name: 'main', image: 'example.invalid/web:1', ...container }];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, annotations: { [STAND_IN]: outcome } },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } }, ...spec },
  };
}

/** A Job that runs at these events, such as `pre-install,pre-upgrade`. */
export function hook(
  name: string,
  events: string,
  outcome: Outcome = 'ready',
  { policy, weight, tag = '1' }: { policy?: string; weight?: number; tag?: string } = {},
) {
  const annotations = {
    'helm.sh/hook': events,
    'helm.sh/hook-delete-policy': policy,
    'helm.sh/hook-weight': weight?.toString(),
    [STAND_IN]: outcome,
  };
  const containers = [{ name: 'main', image: `example.invalid/hook:${tag}` }];
  return {
    apiVersion: Job.apiVersion,
    kind: Job.kind,
    metadata: { name, annotations },
    spec: { template: { spec: { restartPolicy: 'Never', containers } } },
  };
}

/** Guards the ConfigMaps of one namespace that have the label `guarded`. */
export function webhookConfiguration(namespace: string, webhook: object) {
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'guard.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        clientConfig: { service: { namespace, name: 'guard' } },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        objectSelector: { matchLabels: { guarded: 'true' } },
        rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['configmaps'] }],
        ...webhook,
      },
    ],
  };
}

/** A custom kind, in a group that only one test uses. */
export class Widgets {
  readonly group: string;
  readonly crdName: { name: string };

  constructor(namespace: string) {
    this.group = `${namespace}.example.com`;
    this.crdName = { name: `widgets.${this.group}` };
  }

  kind(version = 'v1'): Kind<AnyObject> {
    return kindAt({ apiVersion: `${this.group}/${version}`, kind: 'Widget', plural: 'widgets', namespaced: true });
  }

  /** `fields` gives the type of each field of `spec`, and `served` says which versions are. The first is stored. */
  crd(fields: Record<string, string>, served: Record<string, boolean> = { v1: true }) {
    const properties = Object.fromEntries(Object.entries(fields).map(([name, type]) => [name, { type }]));
    const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } } };
    return {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: this.crdName,
      spec: {
        group: this.group,
        scope: 'Namespaced',
        names: { kind: 'Widget', plural: 'widgets' },
        versions: Object.entries(served).map(([name, served], at) => ({ name, served, storage: at === 0, schema })),
      },
    };
  }

  object(name: string, spec: object, version = 'v1') {
    return { apiVersion: `${this.group}/${version}`, kind: 'Widget', metadata: { name }, spec };
  }
}
