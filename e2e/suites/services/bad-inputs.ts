import type { ServiceTenant } from '../../fixtures/service-tenant.ts';

/** A way to get the upgrade of the service `app` to chart `app` 2.0.0 wrong. */
interface BadInput {
  name: string;
  cause: RegExp;
  fix: RegExp;
  /** The link that `beachhead why` marks as broken. */
  link: string;
  /** Prepares the mistake, and returns the service entry that has it. */
  make(team: ServiceTenant): Promise<Mistake>;
}

interface Mistake {
  entry: object;
  /** Does what the message asks. It returns a new entry if that is where the mistake was. */
  mend(): Promise<object | void>;
}

export const PASSWORD = 'correct-horse-battery';
export const WRONG_PASSWORD = 'tr0ub4dor-and-3';
export const SECRET_VALUE = 'a-value-for-no-status';

const template = 'app-2.0.0';

/** The chart is in a second repository, reached at `host`. */
async function viaRepository(team: ServiceTenant, host: string, broken: object, mended: object): Promise<Mistake> {
  const repository = (spec: object): Promise<void> =>
    team.repository('second', { type: 'oci', url: `oci://${host}/${team.namespace}`, ...spec });
  await team.push('app', '2.0.0');
  await repository(broken);
  const sourceRef = { kind: 'HelmRepository', name: 'second' };
  await team.template(template, { chartSpec: { chart: 'app', version: '2.0.0', interval: '10m', sourceRef } });
  return { entry: { template }, mend: () => repository(mended) };
}

export const badInputs: BadInput[] = [
  {
    name: 'a missing template',
    link: 'template',
    cause: /ServiceTemplate \S+\/app-2\.0\.0 does not exist/,
    fix: /Create it/,
    make: (team) => Promise.resolve({ entry: { template }, mend: () => team.publish('app', '2.0.0') }),
  },
  {
    name: 'a missing chart',
    link: 'chart',
    cause: /has no chart.*"?renamed/,
    fix: /publish .* in HelmRepository \S+\/hmc-templates/,
    async make(team) {
      await team.template(template, { chartName: 'renamed', chartVersion: '2.0.0' });
      return { entry: { template }, mend: () => team.push('renamed', '2.0.0') };
    },
  },
  {
    name: 'a missing version',
    link: 'chart',
    cause: /no version.*2\.0\.0/,
    fix: /publish .* in HelmRepository \S+\/hmc-templates/,
    async make(team) {
      await team.template(template, { chartName: 'app', chartVersion: '2.0.0' });
      return { entry: { template }, mend: () => team.push('app', '2.0.0') };
    },
  },
  {
    name: 'a wrong password',
    link: 'repository',
    cause: /refused the/,
    fix: /Secret \S+\/login/,
    async make(team) {
      const { host } = await team.fleet.addRegistryFront({
        auth: { username: 'ci', password: PASSWORD, bearer: true },
      });
      await team.secret('login', { username: 'ci', password: WRONG_PASSWORD });
      const { entry } = await viaRepository(team, host, { insecure: true, secretRef: { name: 'login' } }, {});
      return { entry, mend: () => team.secret('login', { username: 'ci', password: PASSWORD }) };
    },
  },
  {
    name: 'an untrusted certificate',
    link: 'repository',
    cause: /certificate/,
    fix: /spec\.certSecretRef/,
    async make(team) {
      const { host, caCert } = await team.fleet.addRegistryFront({ tls: true });
      await team.secret('ca', { 'ca.crt': caCert });
      return viaRepository(team, host, {}, { certSecretRef: { name: 'ca' } });
    },
  },
  {
    name: 'HTTPS to a plain-HTTP registry',
    link: 'repository',
    cause: /speaks plain HTTP, but HTTPS was used/,
    fix: /Set spec\.insecure: true on HelmRepository \S+\/second/,
    make: (team) => viaRepository(team, team.fleet.registry.host, {}, { insecure: true }),
  },
  {
    name: 'plain HTTP to an HTTPS registry',
    link: 'repository',
    cause: /speaks HTTPS, but plain HTTP was used/,
    fix: /spec\.insecure.*HelmRepository \S+\/second/,
    async make(team) {
      const { host, caCert } = await team.fleet.addRegistryFront({ tls: true });
      const trust = { certSecretRef: { name: 'ca' } };
      await team.secret('ca', { 'ca.crt': caCert });
      return viaRepository(team, host, { ...trust, insecure: true }, trust);
    },
  },
  {
    name: 'unparsable values',
    link: 'declaration',
    cause: /line \d/,
    fix: /spec\.services\[0\]\.values/,
    async make(team) {
      await team.publish('app', '2.0.0');
      const mend = (): Promise<object> => Promise.resolve({ template, values: `token: [${SECRET_VALUE}]` });
      return { entry: { template, values: `token: [${SECRET_VALUE}\nother: 1` }, mend };
    },
  },
  {
    name: 'a chart that fails to render',
    link: 'release',
    cause: /templates\/check\.yaml.*set a domain/s,
    fix: /values/,
    async make(team) {
      await team.publish('app', '2.0.0', { 'check.yaml': '{{ $_ := required "set a domain" .Values.domain }}' });
      return { entry: { template }, mend: () => Promise.resolve({ template, values: { domain: 'example.com' } }) };
    },
  },
];
