import fc from 'fast-check';
import { stringify } from 'yaml';
import type { TestChart } from '../harness/index.ts';

/** What happens to one release, from its first install to its uninstall. */
export interface Story {
  operations: Operation[];
  keepHistory: boolean;
}

/** With `rollBack`, and earlier good revisions to count among, it returns to one in place of deploying `chart`. */
export interface Operation {
  chart: ChartPlan;
  rollBack: number | null;
}

export interface ChartPlan {
  objects: ObjectPlan[];
  hooks: HookPlan[];
}

interface ObjectPlan {
  kind: keyof typeof BODIES;
  name: string;
  kept: boolean;
  /** The API server refuses it. */
  refused: boolean;
  /** Whether it has a field that other versions of it may lack. */
  extra: boolean;
}

interface HookPlan {
  kind: keyof typeof BODIES;
  name: string;
  events: string[];
  weight: number | null;
  policies: string[];
  kept: boolean;
  /** Only a Job or a Pod can fail once it is created. */
  outcome: 'ready' | 'failed' | 'refused';
}

const containers = [{ name: 'main', image: 'example.invalid/never-pulled' }];
const selector = { app: 'web' };

const BODIES = {
  ConfigMap: { apiVersion: 'v1', data: { release: '{{ .Release.Revision }} {{ .Release.IsUpgrade }}' } },
  Secret: { apiVersion: 'v1', stringData: { message: 'Say {{ .Values.message }}' } },
  ServiceAccount: { apiVersion: 'v1' },
  Service: { apiVersion: 'v1', spec: { clusterIP: 'None', selector } },
  Deployment: {
    apiVersion: 'apps/v1',
    spec: { selector: { matchLabels: selector }, template: { metadata: { labels: selector }, spec: { containers } } },
  },
  Job: { apiVersion: 'batch/v1', spec: { template: { spec: { restartPolicy: 'Never', containers } } } },
  Pod: { apiVersion: 'v1', spec: { restartPolicy: 'Never', containers } },
};

/** Every kind that a generated chart may hold. */
export const GENERATED_KINDS: { apiVersion: string; kind: string }[] = Object.entries(BODIES).map(
  ([kind, { apiVersion }]) => ({ apiVersion, kind }),
);

export const HOOK_PREFIX = 'hook-';

const EVENTS = ['install', 'upgrade', 'rollback', 'delete'].flatMap((action) => [`pre-${action}`, `post-${action}`]);
const oneIn = (count: number): fc.Arbitrary<boolean> => fc.integer({ min: 1, max: count }).map((n) => n === count);

const objectPlans = fc.record<ObjectPlan>({
  kind: fc.constantFrom('ConfigMap', 'Secret', 'ServiceAccount', 'Service', 'Deployment'),
  name: fc.constantFrom('a', 'b'),
  kept: oneIn(4),
  refused: oneIn(20),
  extra: fc.boolean(),
});

const hookPlans = fc.record<HookPlan>({
  kind: fc.constantFrom('Job', 'Pod', 'ConfigMap', 'ServiceAccount'),
  name: fc.constantFrom('a', 'b', 'c'),
  events: fc.shuffledSubarray([...EVENTS, 'test'], { minLength: 1, maxLength: 6 }),
  // As text, 10 would come before 2.
  weight: fc.constantFrom(null, -5, 0, 2, 10),
  policies: fc.shuffledSubarray(['before-hook-creation', 'hook-succeeded', 'hook-failed']),
  kept: oneIn(8),
  outcome: fc.oneof(
    { arbitrary: fc.constant('ready' as const), weight: 20 },
    { arbitrary: fc.constant('failed' as const), weight: 4 },
    { arbitrary: fc.constant('refused' as const), weight: 1 },
  ),
});

const identity = ({ kind, name }: ObjectPlan | HookPlan): string => `${kind}/${name}`;

const chartPlans = fc.record<ChartPlan>({
  objects: fc.uniqueArray(objectPlans, { selector: identity, minLength: 1, maxLength: 6 }),
  hooks: fc.uniqueArray(hookPlans, { selector: identity, minLength: 1, maxLength: 5 }),
});

export const stories: fc.Arbitrary<Story> = fc.record({
  operations: fc.array(fc.record({ chart: chartPlans, rollBack: fc.option(fc.nat(3), { freq: 2 }) }), {
    minLength: 3,
    maxLength: 4,
  }),
  keepHistory: fc.boolean(),
});

/** The chart "generated", in the version `major`.0.0. */
export function chartOf({ objects, hooks }: ChartPlan, major: number): TestChart {
  const textOf = (documents: object[]): string => documents.map((one) => stringify(structuredClone(one))).join('---\n');
  const documents = [...objects.map(objectOf), ...hooks.map((hook) => hookOf(hook, major))];
  // Objects and hooks share files, and the order of the files is not that of the plan.
  const half = (parity: number): string => textOf(documents.filter((_, index) => index % 2 === parity));
  const templates = { 'z.yaml': half(0), 'a.yaml': half(1), 'NOTES.txt': 'Revision {{ .Release.Revision }}.' };
  return { name: 'generated', version: `${major}.0.0`, templates };
}

function objectOf({ kind, name, kept, refused, extra }: ObjectPlan): object {
  return documentOf(kind, name, refused, { ...(kept && KEPT), ...(extra && { extra: 'present' }) });
}

function hookOf({ kind, name, events, weight, policies, kept, outcome }: HookPlan, major: number): object {
  // Helm would apply such a hook over another version's, and find that one's outcome, where we make it anew.
  const appliedOver = policies.length > 0 && !policies.includes('before-hook-creation');
  return documentOf(kind, `${HOOK_PREFIX}${name}${appliedOver ? `-${major}` : ''}`, outcome === 'refused', {
    'helm.sh/hook': events.join(','),
    ...(weight !== null && { 'helm.sh/hook-weight': String(weight) }),
    ...(policies.length > 0 && { 'helm.sh/hook-delete-policy': policies.join(',') }),
    ...(outcome === 'failed' && { 'beachhead.dev/stand-in': 'failed' }),
    ...(kept && KEPT),
  });
}

const KEPT = { 'helm.sh/resource-policy': 'keep' };

function documentOf(kind: keyof typeof BODIES, name: string, refused: boolean, annotations: object): object {
  const labels = { version: refused ? 'no label value' : 'v{{ .Chart.Version }}' };
  return { kind, metadata: { name, labels, annotations }, ...BODIES[kind] };
}
