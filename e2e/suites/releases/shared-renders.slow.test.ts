import { ConfigMap, Namespace, Profile, stateOf } from '@beachhead/core';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { Widgets } from '../../fixtures/objects.ts';
import { packChart } from '../../harness/chart-archive.ts';
import { eventually, useFleet } from '../../harness/index.ts';

// The tests count the deployer's renders, and so run one at a time.
const fleet = useFleet({ apps: ['profile-deployer'] });
const { hub, registry } = fleet;
let clusters;

beforeAll(async () => {
  clusters = await Promise.all(['one', 'two'].map((name) => fleet.addCluster(name, { audit: false, kubelet: false })));
});

/** A template whose ConfigMap `RELEASE-out` holds what the actions print. */
const printing = (actions) => ({
  'out.yaml': `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-out}
data:
  out: {{ include "out" . | quote }}
{{- define "out" }}${actions}{{ end }}`,
});
const TPL = printing('{{ tpl .Values.text . }}');
const PASSWORD = '{{ randAlphaNum 24 }}';

async function sharedRenders() {
  const metrics = await (await fetch(fleet.app('profile-deployer').metricsUrl)).text();
  return Number(/^beachhead_shared_renders_total (\d+)/m.exec(metrics)[1]);
}

/** Registers the clusters, each in the hub's namespace at its place, and gives a way to deploy the same charts to both. */
async function fleetIn(...namespaces) {
  const [home] = namespaces;
  await Promise.all(
    clusters.map((cluster, at) =>
      hub.register(cluster, { name: `c${at}`, namespace: namespaces[at], labels: { fleet: home } }),
    ),
  );
  const entryOf = ([name, { values }]) => ({
    ...{ repositoryURL: registry.url(home), repositoryName: 'test', registryCredentialsConfig: { plainHTTP: true } },
    ...{ chartName: name, chartVersion: '1.0.0', releaseName: name, releaseNamespace: home },
    values: JSON.stringify(values ?? {}),
  });
  const isDeployed = (profile) =>
    expect(stateOf(Profile, profile)).toMatchObject({
      fresh: true,
      ready: { status: 'True', message: expect.stringContaining(home === namespaces[1] ? '2 of 2' : '1 of 1') },
    });

  return {
    namespace: home,
    /** Returns how many renders were shared, and by chart what it printed on each cluster. */
    async deploy(charts) {
      const before = await sharedRenders();
      const entries = Object.entries(charts);
      await Promise.all(entries.map(([name, { chart }]) => chart && registry.push(home, { name, ...chart })));
      const clusterSelector = { matchLabels: { fleet: home } };
      const spec = { clusterSelector, continueOnError: true, helmCharts: entries.map(entryOf) };
      for (const namespace of new Set(namespaces)) {
        await hub.apply({
          apiVersion: Profile.apiVersion,
          kind: 'Profile',
          metadata: { namespace, name: 'all' },
          spec,
        });
      }
      for (const namespace of namespaces)
        await hub.waitFor(Profile, { namespace, name: 'all' }, isDeployed, { timeout: 90_000 });
      const printedBy = async (name) => {
        const found = clusters.map(({ client }) => client.get(ConfigMap, { namespace: home, name: `${name}-out` }));
        return [name, (await Promise.all(found)).map(({ data }) => data.out)];
      };
      const printed = Object.fromEntries(await Promise.all(Object.keys(charts).map(printedBy)));
      return { printed, shared: (await sharedRenders()) - before };
    },
  };
}

async function oneNamespace() {
  const namespace = await hub.freshNamespace();
  return fleetIn(namespace, namespace);
}

const withText = (text) => ({ chart: { templates: TPL, values: { text } } });
const withActions = (actions, files) => ({ chart: { templates: printing(actions), files } });

describe('two clusters of one namespace', () => {
  test('share the render of a chart that makes no impure call, though it has some', async () => {
    const { deploy } = await oneNamespace();
    const charts = {
      plain: withActions(
        '{{ .Release.Revision }} {{ .Release.IsUpgrade }} {{ .Capabilities.APIVersions.Has "apps/v1/Scale" }}',
      ),
      unreached: withActions(`{{ if .Values.generate }}${PASSWORD}{{ lookup "v1" "Node" "" "" }}{{ end }}é`),
      tpl: withText('now {{ .Release.Name }} {{ .Values.date }}'),
    };
    expect(await deploy(charts)).toEqual({
      shared: 3,
      printed: { plain: ['1 false true', '1 false true'], unreached: ['é', 'é'], tpl: ['now tpl ', 'now tpl '] },
    });

    const { shared, printed } = await deploy({
      plain: { values: { a: 1 } },
      unreached: { values: { generate: true } },
      tpl: {},
    });
    expect({ shared, plain: printed.plain }).toEqual({ shared: 1, plain: ['2 true true', '2 true true'] });
    expect(printed.unreached[0]).not.toBe(printed.unreached[1]);
  });

  test('never get the same password or certificate, wherever the call hides', async () => {
    const { deploy } = await oneNamespace();
    const subchart = {
      'Chart.yaml': 'apiVersion: v2\nname: sub\nversion: 1.0.0',
      'templates/_secret.tpl': `{{ define "secret" }}${PASSWORD}{{ end }}`,
    };
    const { archive } = await packChart({ name: 'sub', files: { ...subchart, 'templates/configmap.yaml': '' } });
    const unpacked = Object.entries(subchart).map(([path, text]) => [`charts/sub/${path}`, text]);
    const { shared, printed } = await deploy({
      password: withActions(PASSWORD),
      certificate: withActions('{{ (genSelfSignedCertWithKey "a" nil nil 1 (genPrivateKey "ecdsa")).Cert }}'),
      defaults: withText(PASSWORD),
      // Beachhead reads the values as a template first.
      values: { chart: { templates: TPL }, values: { text: `{{ \`${PASSWORD}\` }}` } },
      file: withActions('{{ tpl (.Files.Get "secret.txt") . }}', { 'secret.txt': PASSWORD }),
      pieces: withActions('{{ tpl (print "{{ rand" "AlphaNum 24 }}") . }}'),
      nested: withText(`{{ tpl (b64dec "${btoa(PASSWORD)}") . }}`),
      subchart: withActions('{{ include "secret" . }}', Object.fromEntries(unpacked)),
      packed: withActions('{{ include "secret" . }}', { 'charts/sub-1.0.0.tgz': archive }),
      order: withActions(
        '{{ $all := dict }}{{ range until 500 }}{{ $_ := set $all (toString .) 1 }}{{ end }}{{ keys $all | toString | sha256sum }}',
      ),
    });
    const same = Object.keys(printed).filter((name) => printed[name][0] === printed[name][1]);
    expect({ shared, same }).toEqual({ shared: 0, same: [] });
  });

  test('share nothing that was looked up, timed or drawn, even if it comes out the same', async () => {
    const { deploy } = await oneNamespace();
    const { shared, printed } = await deploy({
      drawn: withText('{{ randInt 0 1 }}'),
      timed: withActions('{{ date "2" "today" | len | lt 0 }}'),
      absent: withActions('{{ lookup "v1" "Secret" "default" "none" | len }}'),
      uid: withText('{{ (lookup "v1" "Namespace" "" "kube-system").metadata.uid }}'),
    });
    const uids = clusters.map(
      async ({ client }) => (await client.get(Namespace, { name: 'kube-system' })).metadata.uid,
    );
    expect({ shared, printed }).toEqual({
      shared: 0,
      printed: { drawn: ['0', '0'], timed: ['true', 'true'], absent: ['0', '0'], uid: await Promise.all(uids) },
    });
  });
});

test('clusters of two namespaces share nothing', async () => {
  const { deploy } = await fleetIn(await hub.freshNamespace(), await hub.freshNamespace());
  expect(await deploy({ plain: withActions('same') })).toEqual({ shared: 0, printed: { plain: ['same', 'same'] } });
});

test('a cluster that has just been given a CRD sees it, and no longer shares with one that lacks it', async () => {
  const { deploy, namespace } = await oneNamespace();
  const widgets = new Widgets(namespace);
  const asking = withActions(`{{ .Capabilities.APIVersions.Has "${widgets.group}/v1/Widget" }}`);
  expect(await deploy({ asking })).toEqual({ shared: 1, printed: { asking: ['false', 'false'] } });

  await clusters[1].apply(widgets.crd({ size: 'string' }));
  await eventually(async () => expect(await clusters[1].client.locate(widgets.kind())).toBeDefined());
  expect(await deploy({ asking: { values: { a: 1 } } })).toEqual({ shared: 0, printed: { asking: ['false', 'true'] } });
});
