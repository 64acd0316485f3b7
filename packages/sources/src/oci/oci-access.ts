import { closestDockerKey, openArtifactRepository, type ArtifactRepository, type Credentials } from '@beachhead/charts';
import { keyOf, ServiceAccount, titleOf, wait, type OCIRepository } from '@beachhead/core';
import type { SourceReader } from '../remote-files.ts';
import { sourceConnectionOf } from '../secrets/connection.ts';
import { namedSecret, secretIn, type NamedSecret } from '../secrets/named-secret.ts';
import { stallOnFaults } from '../spec-fault.ts';
import { ociFaultsOf } from './oci-spec.ts';

interface RegistryReader extends SourceReader {
  /** Called if the source's own Secrets have no login. */
  otherLogin?: () => Promise<Credentials | undefined> | Credentials | undefined;
}

/** The repository that an OCIRepository names, with its login. Its requests have no deadline but their signal's. */
export async function openOciRepository(source: OCIRepository, reader: RegistryReader): Promise<ArtifactRepository> {
  stallOnFaults(source, ociFaultsOf(source.spec));
  return openArtifactRepository({
    ...(await sourceConnectionOf(source, reader)),
    url: source.spec.url,
    plainHttp: source.spec.insecure,
    credentials: (await ownLogin(source, reader)) ?? (await reader.otherLogin?.()),
  });
}

/** From `secretRef`, or else from the first pull Secret of the ServiceAccount that has one for the URL. */
async function ownLogin(source: OCIRepository, reader: SourceReader): Promise<Credentials | undefined> {
  const url = new URL(source.spec.url);
  const named = await secretIn('secretRef', source, reader.hub);
  for (const secret of [...(named ? [named] : []), ...(await pullSecretsOf(source, reader))]) {
    const login = loginIn(secret, url);
    if (login) return login;
  }
  if (!named) return undefined;
  throw named.fault(
    `has no login for ${url.host}${url.pathname}`,
    'Put a Docker config with one under .dockerconfigjson, as "kubectl create secret docker-registry" does',
  );
}

async function pullSecretsOf(source: OCIRepository, { hub }: SourceReader): Promise<NamedSecret[]> {
  const { serviceAccountName } = source.spec;
  if (!serviceAccountName) return [];
  const name = { namespace: source.metadata.namespace, name: serviceAccountName };
  const account = await hub.load(ServiceAccount, name);
  if (!account) {
    const what = `ServiceAccount ${keyOf(name)}, the spec.serviceAccountName of ${titleOf(source)}`;
    throw wait('AuthenticationFailed', `${what}, does not exist. Create it, or correct the name.`);
  }
  const role = `a pull Secret of ServiceAccount ${keyOf(name)}`;
  const names = (account.imagePullSecrets ?? []).flatMap((reference) => reference.name || []);
  return Promise.all(names.map((secret) => namedSecret({ ...name, name: secret }, role, hub)));
}

function loginIn(secret: NamedSecret, url: URL): Credentials | undefined {
  const { username, password, '.dockerconfigjson': current, '.dockercfg': legacy } = secret.data;
  const dockerConfig = current ?? (legacy && `{"auths":${legacy}}`);
  if (!dockerConfig) return username !== undefined && password !== undefined ? { username, password } : undefined;
  let entries: string[];
  try {
    entries = Object.keys((JSON.parse(dockerConfig) as { auths?: object }).auths ?? {});
  } catch {
    // The parser's message would quote the text.
    throw secret.fault('has a Docker config that is not JSON in UTF-8', 'Correct it');
  }
  return closestDockerKey(url, entries) === undefined ? undefined : { dockerConfig };
}
