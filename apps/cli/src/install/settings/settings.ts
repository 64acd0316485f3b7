import { overrideArgs } from './app-args.ts';
import { type Amounts, containerIn, containerPath, type DeploymentSpec, type FieldPath, POD } from './app-pod.ts';
import { BYPASS_VARIABLES, PROXY_VARIABLES, type ProxySetting, proxyVariables } from './proxy-variables.ts';

/** What the flags of `install` set on an app. The names are those of an agent's values. */
export interface Settings {
  replicas?: number;
  resources?: { requests?: Amounts; limits?: Amounts };
  extraArgs?: string[];
  imagePullSecrets?: string[];
  proxy?: ProxySetting;
}

export type Resettable = 'replicas' | 'resources' | 'extra-args' | 'image-pull-secrets' | 'proxy' | 'all';

/** What one run asks for. The resets come first. */
export interface SettingsRequest {
  settings: Settings;
  reset: Resettable[];
  proxyBypass?: string[];
}

const SETTING_OF: Record<Exclude<Resettable, 'all'>, keyof Settings> = {
  replicas: 'replicas',
  resources: 'resources',
  'extra-args': 'extraArgs',
  'image-pull-secrets': 'imagePullSecrets',
  proxy: 'proxy',
};

export const RESETTABLE: string[] = [...Object.keys(SETTING_OF), 'all'];

const PROXY_REVISION = 'beachhead.dev/proxy-revision';

/** Resources merge by name and arguments by flag; all else is replaced. */
export function settingsAfter(earlier: Settings, { settings, reset }: SettingsRequest): Settings {
  const under = reset.includes('all') ? {} : { ...earlier };
  for (const name of reset) if (name !== 'all') delete under[SETTING_OF[name]];
  const merged = { ...under, ...settings };
  if (settings.extraArgs) merged.extraArgs = overrideArgs(under.extraArgs, settings.extraArgs);
  if (settings.resources) merged.resources = overrideResources(under.resources, settings.resources);
  return merged;
}

export function withSettings(defaults: DeploymentSpec, app: string, settings: Settings): DeploymentSpec {
  const { replicas, resources, extraArgs, imagePullSecrets, proxy } = settings;
  const spec = structuredClone(defaults);
  const { template } = spec;
  const container = containerIn(spec, app);
  if (!container) throw new Error(`deploy/${app}/deployment.yaml has no container named ${app}. Restore that file.`);
  if (replicas !== undefined) spec.replicas = replicas;
  if (resources) container.resources = overrideResources(container.resources, resources);
  if (extraArgs) container.args = overrideArgs(container.args, extraArgs);
  if (imagePullSecrets) template.spec.imagePullSecrets = imagePullSecrets.map((name) => ({ name }));
  if (proxy) container.env = [...(container.env ?? []), ...proxyVariables(proxy)];
  if (proxy && 'secret' in proxy && proxy.revision) {
    const annotations = { ...template.metadata?.annotations, [PROXY_REVISION]: proxy.revision };
    template.metadata = { ...template.metadata, annotations };
  }
  return spec;
}

/** The fields that a request overrides, whoever set them before. Individual arguments are merged by `mergeArgs`. */
export function fieldsDecidedBy({ settings, reset, proxyBypass }: SettingsRequest, app: string): FieldPath[] {
  if (reset.includes('all')) return [['spec']];
  const container = containerPath(app);
  const variables = (names: string[]): FieldPath[] => names.map((name) => [...container, 'env', { name }]);
  const amounts = (sort: 'requests' | 'limits'): FieldPath[] =>
    Object.keys(settings.resources?.[sort] ?? {}).map((name) => [...container, 'resources', sort, name]);
  const candidates: [unknown, FieldPath[]][] = [
    [settings.replicas !== undefined || reset.includes('replicas'), [['spec', 'replicas']]],
    [settings.resources, [...amounts('requests'), ...amounts('limits')]],
    [reset.includes('resources'), [[...container, 'resources']]],
    [reset.includes('extra-args'), [[...container, 'args']]],
    [settings.imagePullSecrets ?? reset.includes('image-pull-secrets'), [[...POD, 'imagePullSecrets']]],
    [settings.proxy ?? reset.includes('proxy'), variables(PROXY_VARIABLES)],
    [settings.proxy, [['spec', 'template', 'metadata', 'annotations', PROXY_REVISION]]],
    [proxyBypass ?? reset.includes('proxy'), variables(BYPASS_VARIABLES)],
  ];
  return candidates.flatMap(([decided, paths]) => (decided ? paths : []));
}

function overrideResources(under: Settings['resources'], over: Settings['resources']): Settings['resources'] {
  const sorts = (['requests', 'limits'] as const).filter((sort) => under?.[sort] ?? over?.[sort]);
  return Object.fromEntries(sorts.map((sort) => [sort, { ...under?.[sort], ...over?.[sort] }]));
}
