import { ChartError, type ChartErrorCode, type RepositoryOptions } from '@beachhead/charts';
import { chartLocationOf, keyOf, messageOf, Secret } from '@beachhead/core';
import type { ChartEntry, HelmRepository, LocalChart, ObjectName, SecretReference } from '@beachhead/core';
import { accessIn, repositoryOptionsOf } from '@beachhead/fleet';
import type { Lookup } from '@beachhead/profiles';

/** A repository as the manifests describe it. */
export interface DeclaredRepository extends RepositoryOptions {
  /** The Secrets that the repository refers to and that are missing from the input files. */
  absent: string[];
  /** The field that allows plain HTTP for this kind of object, for error messages. */
  plainHttpField: string;
}

export function originOfRepository(repository: HelmRepository, lookup: Lookup): DeclaredRepository {
  const { login, tls, absent } = localSecrets(repository.metadata, repository.spec, lookup);
  return {
    ...repositoryOptionsOf(repository, login, tls),
    absent,
    plainHttpField:
      'spec.insecure of the HelmRepository, or the annotation beachhead.dev/plain-http of a HelmChartProxy',
  };
}

export function originOfEntry(
  entry: ChartEntry,
  nameOf: (reference: SecretReference) => ObjectName,
  lookup: Lookup,
): DeclaredRepository {
  const { repositoryURL, registryCredentialsConfig: config = {}, options } = entry;
  const names = [config.credentials, config.ca].map((reference) => (reference?.name ? nameOf(reference) : undefined));
  const { login, tls, absent } = secretsNamed(names, lookup);
  return {
    url: repositoryURL,
    plainHttp: config.plainHTTP,
    insecureSkipVerify: config.insecureSkipTLSVerify,
    passCredentials: options?.passCredentialsAll,
    plainHttpField: 'registryCredentialsConfig.plainHTTP',
    absent,
    ...accessIn(login, tls, config.key),
  };
}

/** Its `url` is the whole of `spec.chart.path`. */
export function originOfLocalChart(chart: LocalChart, lookup: Lookup): DeclaredRepository {
  const location = chartLocationOf(chart);
  const { path, plainHTTP, username, password = '' } = location;
  const { login, tls, absent } = localSecrets(chart.metadata, location, lookup);
  const access = accessIn(login, tls);
  return {
    url: path,
    plainHttp: plainHTTP,
    plainHttpField: 'spec.chart.plainHTTP',
    absent,
    ...access,
    credentials: access.credentials ?? (username ? { username, password } : undefined),
  };
}

function localSecrets(
  { namespace }: ObjectName,
  { secretRef, certSecretRef }: Pick<HelmRepository['spec'], 'secretRef' | 'certSecretRef'>,
  lookup: Lookup,
): ReturnType<typeof secretsNamed> {
  return secretsNamed(
    [secretRef, certSecretRef].map((reference) => reference && { namespace, name: reference.name }),
    lookup,
  );
}

function secretsNamed(
  names: (ObjectName | undefined)[],
  lookup: Lookup,
): { login?: Secret; tls?: Secret; absent: string[] } {
  const [login, tls] = names.map((name) => name && lookup(Secret, name));
  const absent = names.flatMap((name) => (name && !lookup(Secret, name) ? keyOf(name) : []));
  return { login, tls, absent: [...new Set(absent)] };
}

/** A failure to reach a repository, with what the person at this machine can do about it. */
export function withFix(
  error: unknown,
  { url, absent, plainHttpField }: Pick<DeclaredRepository, 'url' | 'absent' | 'plainHttpField'>,
): string {
  const registry = url.startsWith('oci:');
  const secrets = absent.length > 0 ? `, or add Secret ${absent.join(' and ')} to the files` : '';
  const fixes: Partial<Record<ChartErrorCode, string>> = {
    unauthorized: `Log in with ${registry ? '"helm registry login" or "docker login"' : '"helm repo add --username"'}${secrets}.`,
    'bad-credentials': 'Correct the Secret.',
    'untrusted-certificate': `Name its CA with --ca-file${secrets}.`,
    'server-is-http': registry ? `Allow that with ${plainHttpField}.` : 'Start the URL with http://.',
    'server-is-https': registry ? `Remove ${plainHttpField}.` : 'Start the URL with https://.',
    'chart-not-found': "Correct the chart's name, or publish it.",
    'archive-not-found': 'Correct the URL, or publish the chart there.',
    'version-not-found': 'Correct the version, or publish it.',
  };
  const fix = (error instanceof ChartError && fixes[error.code]) || 'Check the URL and the server.';
  return `${messageOf(error)}. ${fix}`;
}
