import { expect, test } from '@jest/globals';
import { mergeArgs } from './app-args.ts';
import { fitResources } from './deployment-plan.ts';
import { yieldToEdits } from './hand-edits.ts';
import { bypassVariables } from './proxy-variables.ts';
import { settingsAfter } from './settings.ts';
import { takeOver } from './takeover.ts';

const words = (text) => text.split(' ').filter(Boolean);

test.each([
  ['brings new and changed defaults', '--a --b=1', '--a --b=1', '--a --b=2 --c', '--a --b=2 --c'],
  ['drops a retired default', '--a --b=1', '--a --b=1 --x', '--a', '--a --x'],
  ['prefers an edited value', '--b=1', '--b=9', '--b=2', '--b=9'],
  ['prefers an added flag to a new default', '', '--b=9', '--b=2', '--b=9'],
  ['leaves a removed default out', '--a --b=1', '--b=1', '--a --b=1', '--b=1'],
  ['keeps a value that is a word of its own', '--b=1', '--b 9 --x y', '--b=2', '--b 9 --x y'],
  ['keeps the live order', '--a --b', '--x --b --a', '--a --b', '--x --b --a'],
  ['tells a flag from a longer one', '', '--forced-too=1', '--forced', '--forced-too=1 --forced'],
  ['overrides a forced flag in its place', '', '--forced=1 --x', '--forced=2', '--forced=2 --x'],
  ['removes a forced flag that is not wanted', '', '--forced --x', '', '--x'],
])('merging arguments %s', (_, before, live, wanted, merged) => {
  const args = { before: words(before), live: words(live), wanted: words(wanted) };
  expect(mergeArgs(args, ['--forced'])).toEqual(words(merged));
});

const entry = (manager, spec, more = {}) => ({ manager, operation: 'Update', fieldsV1: { 'f:spec': spec, ...more } });
const edit = (spec) => entry('kubectl-edit', spec);
const whole = (spec) => entry('kubectl', spec, { 'f:metadata': { 'f:labels': { 'f:app.kubernetes.io/part-of': {} } } });
const ours = (spec) => ({ ...entry('cli', spec), operation: 'Apply' });
const REPLICAS = { 'f:replicas': {} };
const claim = { name: 'data', persistentVolumeClaim: { claimName: 'archives' } };

test.each([
  {
    does: 'replaces its own old default',
    wanted: { replicas: 2 },
    live: { replicas: 1 },
    owner: ours(REPLICAS),
    spec: { replicas: 2 },
  },
  { does: "replaces the API server's default", wanted: { period: 5 }, live: { period: 10 }, spec: { period: 5 } },
  {
    does: "leaves an autoscaler's replicas",
    wanted: { replicas: 1 },
    live: { replicas: 4 },
    owner: { ...edit(REPLICAS), subresource: 'scale' },
    kept: ['replicas'],
  },
  {
    does: 'leaves an edit that equals the default',
    wanted: { replicas: 1 },
    live: { replicas: 1 },
    owner: edit(REPLICAS),
  },
  {
    does: 'leaves one limit and sets the other',
    wanted: { limits: { cpu: '2', memory: '1Gi' } },
    live: { limits: { memory: '4Gi' } },
    owner: edit({ 'f:limits': { 'f:memory': {} } }),
    spec: { limits: { cpu: '2' } },
    kept: ['limits.memory'],
  },
  {
    does: 'leaves all of a map that is owned as a whole',
    wanted: { nodeSelector: { os: 'linux' } },
    live: { nodeSelector: { pool: 'infra' } },
    owner: edit({ 'f:nodeSelector': {} }),
    kept: ['nodeSelector'],
  },
  {
    does: 'gives a volume no second source',
    wanted: { volumes: [{ name: 'data', emptyDir: {} }] },
    live: { volumes: [claim] },
    owner: edit({ 'f:volumes': { 'k:{"name":"data"}': { 'f:persistentVolumeClaim': {} } } }),
    spec: { volumes: [claim] },
    kept: ['volumes[data]'],
  },
  {
    does: 'gives a probe no second handler',
    wanted: { probe: { httpGet: { port: 1 }, period: 5 } },
    live: { probe: { tcpSocket: { port: 1 } } },
    owner: edit({ 'f:probe': { 'f:tcpSocket': { 'f:port': {} } } }),
    spec: { probe: { period: 5 } },
    kept: ['probe.httpGet'],
  },
  {
    does: 'brings back no part of a removed probe',
    wanted: { probe: { httpGet: { port: 1 }, period: 5 } },
    before: { probe: { httpGet: { port: 1 } } },
    live: {},
    kept: ['probe'],
  },
  {
    does: 'adds a new limit, but not the removed one',
    wanted: { limits: { cpu: '2', memory: '1Gi' } },
    before: { limits: { memory: '1Gi' } },
    live: {},
    spec: { limits: { cpu: '2' } },
    kept: ['limits.memory'],
  },
  {
    does: 'takes an unstored zero for no removal',
    wanted: { delay: 5 },
    before: { delay: 0 },
    live: {},
    spec: { delay: 5 },
  },
  {
    does: 'replaces a known default that came with a whole manifest',
    wanted: { replicas: 2 },
    before: { replicas: 1 },
    live: { replicas: 1 },
    owner: whole(REPLICAS),
    spec: { replicas: 2 },
  },
  {
    does: 'takes nothing that the API server filled in for an edit',
    wanted: { ingress: [{ port: 1 }] },
    live: { ingress: [{ port: 1, protocol: 'TCP' }] },
    owner: whole({ 'f:ingress': {} }),
    spec: { ingress: [{ port: 1 }] },
  },
  {
    does: 'replaces a default that it shares with a whole manifest',
    wanted: { replicas: 2 },
    live: { replicas: 1 },
    owner: [whole(REPLICAS), ours(REPLICAS)],
    spec: { replicas: 2 },
  },
  {
    does: 'leaves any other value of a whole manifest',
    wanted: { replicas: 1 },
    live: { replicas: 3 },
    owner: whole(REPLICAS),
    kept: ['replicas'],
  },
])('an upgrade $does', ({ wanted, before, live, owner, spec = {}, kept = [] }) => {
  const object = { metadata: { managedFields: [owner ?? []].flat() }, spec: live };
  expect(yieldToEdits(wanted, object, 'cli', before)).toEqual({ spec, kept });
});

const variable = (name) => ({ [`k:{"name":"${name}"}`]: { 'f:value': {} } });

test.each([
  ['nothing that others lack', [ours(REPLICAS), edit({ 'f:paused': {} })], undefined],
  ['all that a manager has', [ours({ 'f:paused': {} }), edit(REPLICAS)], [ours({ 'f:paused': {}, ...REPLICAS })]],
  [
    'one item of a list',
    [edit({ 'f:env': { ...variable('A'), ...variable('B') } })],
    [{ ...ours({ 'f:env': variable('A') }), fieldsType: 'FieldsV1' }, edit({ 'f:env': variable('B') })],
  ],
])('takes over %s', (_, managedFields, after) => {
  const paths = [
    ['spec', 'replicas'],
    ['spec', 'env', { name: 'A' }],
  ];
  const expected = after?.map((each, index) => (index === 0 ? { ...each, fieldsType: 'FieldsV1' } : each));
  expect(takeOver({ metadata: { managedFields } }, 'cli', paths)).toEqual(expected);
});

const OWN = '$(KUBERNETES_SERVICE_HOST),.svc,.cluster.local';

test.each([
  ['is not set without a proxy', {}, undefined, {}],
  ['has the cluster with a proxy', { https_proxy: 'p' }, undefined, { NO_PROXY: OWN }],
  ['is completed in its own spelling', { HTTP_PROXY: 'p', no_proxy: 'a, b' }, undefined, { no_proxy: `a,b,${OWN}` }],
  ['is completed once', { HTTPS_PROXY: 'p', NO_PROXY: `${OWN}, a` }, undefined, { NO_PROXY: `${OWN}, a` }],
  ['stays a lone star', { HTTPS_PROXY: 'p', NO_PROXY: '*' }, undefined, { NO_PROXY: '*' }],
  ['is replaced by the given hosts', { HTTPS_PROXY: 'p', NO_PROXY: 'a' }, ['b'], { NO_PROXY: `b,${OWN}` }],
  ['goes with the proxy', { NO_PROXY: OWN }, undefined, {}],
  ["outlasts the proxy if it has the operator's hosts", { NO_PROXY: `a,${OWN}` }, undefined, { NO_PROXY: `a,${OWN}` }],
])('NO_PROXY %s', (_, variables, given, expected) => {
  const listed = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
  expect(bypassVariables({ env: listed(variables) }, given)).toEqual({ variables: listed(expected), opaque: false });
});

test.each([
  [{ envFrom: [{}] }, { variables: [{ name: 'NO_PROXY', value: `$(NO_PROXY),$(no_proxy),${OWN}` }], opaque: false }],
  [{ env: [{ name: 'HTTPS_PROXY' }, { name: 'NO_PROXY', valueFrom: {} }] }, { variables: [], opaque: true }],
])('hides no NO_PROXY that a Secret or ConfigMap gives: %j', (container, expected) => {
  expect(bypassVariables(container)).toEqual(expected);
});

const memory = (request, limit) => ({
  ...(request && { requests: { memory: request } }),
  ...(limit && { limits: { memory: limit } }),
});

test.each([
  ['leaves defaults that fit', memory('1000Mi'), memory(undefined, '1Gi'), memory('1000Mi')],
  ['lowers a default request', memory('256Mi'), memory(undefined, '200M'), memory('200M')],
  ['raises a default limit', memory(undefined, '512Mi'), memory('1Gi'), memory(undefined, '1Gi')],
])('fitting resources %s', (_, applied, chosen, fitted) => {
  expect(fitResources('app', applied, chosen)).toEqual(fitted);
});

test.each([
  [{ replicas: 0 }, [], { replicas: 0, extraArgs: ['--a=1', '--b'], resources: memory('1Gi') }],
  [{ extraArgs: ['--a=2'] }, ['resources'], { replicas: 2, extraArgs: ['--a=2', '--b'] }],
  [{ resources: memory(undefined, '2Gi') }, ['extra-args', 'replicas'], { resources: memory('1Gi', '2Gi') }],
  [{ extraArgs: ['--c'] }, ['all'], { extraArgs: ['--c'] }],
])('adds %j to earlier settings, after a reset of %j', (settings, reset, expected) => {
  const earlier = { replicas: 2, extraArgs: ['--a=1', '--b'], resources: memory('1Gi') };
  expect(settingsAfter(earlier, { settings, reset })).toEqual(expected);
});
