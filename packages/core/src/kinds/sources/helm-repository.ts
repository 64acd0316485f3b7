import type { KubeObject } from '../../api/object.ts';
import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { boolean, choice, object, optional, string, unsupported, type ValueOf } from '../../schema/field.ts';
import { readyColumns } from '../conditions.ts';
import { localReference } from '../references.ts';
import { accessFrom, certSecretRef, interval, lastHandledReconcileAt, SOURCE_API, sourceStatus } from './source.ts';

const spec = object('Where the repository is and how to reach it.', {
  url: string('The address of the repository, without a chart name: http://, https://, or oci:// with `type: oci`.', {
    pattern: '^(http|https|oci)://.*$',
  }),
  type: optional(choice('`oci` for a registry; `default` for a web server with an index.yaml.', ['default', 'oci'])),
  insecure: optional(
    boolean(
      'Speak plain HTTP to an OCI registry, or let an HTTPS index lead to plain HTTP. It does not turn off certificate checks.',
    ),
  ),
  secretRef: optional(
    localReference('A Secret with `username` and `password`, or for a registry one with `.dockerconfigjson`.'),
  ),
  certSecretRef: optional(certSecretRef),
  passCredentials: optional(boolean('Send the credentials also to other hosts that the index names for its charts.')),
  interval: optional(interval('How often to download the index; 1m by default.')),
  timeout: optional(
    string('How long a download of the index or a chart may take; 1m by default. A duration in ms, s or m.', {
      pattern: '^([0-9]+(\\.[0-9]+)?(ms|s|m))+$',
    }),
  ),
  suspend: optional(boolean('Stop downloading the index. The stored one stays.')),
  provider: optional(
    choice(
      "Log in to a registry with the fetcher's own cloud identity, unless `generic`. `secretRef` wins.",
      ['generic', 'aws', 'azure', 'gcp'],
      'generic',
    ),
  ),
  accessFrom: unsupported(accessFrom),
});

const status = sourceStatus(
  {
    url: optional(string('An address that always gives the newest stored index.')),
    lastHandledReconcileAt: optional(lastHandledReconcileAt),
  },
  'The stored index. An OCI repository has no index, and so no status.',
);

export type HelmRepository = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const HelmRepository: DefinedKind<HelmRepository> = defineKind({
  ...SOURCE_API,
  kind: 'HelmRepository',
  plural: 'helmrepositories',
  shortNames: ['helmrepo'],
  description: 'A place that Helm charts come from: an OCI registry, or a web server with an index.',
  columns: [{ name: 'URL', jsonPath: '.spec.url' }, ...readyColumns],
  spec,
  status,
});

/** On a HelmRepository, the key of its `secretRef` that holds a Docker config, where that is not the usual one. */
export const DOCKER_CONFIG_KEY_ANNOTATION = 'beachhead.dev/docker-config-key';

export function dockerConfigKeyOf({ metadata }: Pick<KubeObject, 'metadata'>): string {
  return metadata.annotations?.[DOCKER_CONFIG_KEY_ANNOTATION] || '.dockerconfigjson';
}
