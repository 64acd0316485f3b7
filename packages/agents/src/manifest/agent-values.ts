import { field, pathOf, stall, validateValue, type Failure, type KubeObject, type Violation } from '@beachhead/core';

/** What may differ between one cluster's agent and another's. */
export interface AgentValues {
  image: string;
  imagePullPolicy: 'Always' | 'IfNotPresent' | 'Never';
  /** Secrets in the agent's namespace. */
  imagePullSecrets: string[];
  namespace: string;
  replicas: number;
  resources: { requests?: Record<string, string | number>; limits?: Record<string, string | number> };
  nodeSelector: Record<string, string>;
  tolerations: Toleration[];
  priorityClassName?: string;
  /** An HTTP proxy on the way to the hub. The Secret, in the agent's namespace, has `username` and `password`. */
  proxy?: { url: string; credentialsSecret?: string };
  extraArgs: string[];
  /** For a cluster that has no CNI yet, and is to get it from the agent. */
  hostNetwork: boolean;
  /** `HOST:PORT` of the cluster's own API server, where no kube-proxy serves the `kubernetes` Service. */
  apiServer?: string;
}

export interface Toleration {
  key?: string;
  operator?: 'Equal' | 'Exists';
  value?: string;
  effect?: 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';
  tolerationSeconds?: number;
}

export const DEFAULT_AGENT_VALUES: AgentValues = {
  image: 'localhost/beachhead-agent:dev',
  imagePullPolicy: 'IfNotPresent',
  imagePullSecrets: [],
  namespace: 'beachhead-agent',
  replicas: 1,
  resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '1Gi' } },
  nodeSelector: { 'kubernetes.io/os': 'linux' },
  tolerations: [],
  extraArgs: [],
  hostNetwork: false,
};

const { boolean, choice, integer, integerOrString, list, object, optional, string, stringMap } = field;

const name = string('Use lower-case letters, digits, hyphens and dots.', {
  pattern: '^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$',
});
const quantity = optional(
  integerOrString('Write a quantity such as 100m or 512Mi.', {
    pattern: '^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$',
    minimum: 0,
  }),
);
const quantities = optional(object('Amounts.', { cpu: quantity, memory: quantity, 'ephemeral-storage': quantity }));
const toleration = object('A taint to put up with.', {
  key: optional(string('Its key.')),
  operator: optional(choice('How its value is matched.', ['Equal', 'Exists'])),
  value: optional(string('Its value.')),
  effect: optional(choice('Its effect.', ['NoSchedule', 'PreferNoSchedule', 'NoExecute'])),
  tolerationSeconds: optional(integer('For how long.')),
});
const proxy = object('The way to the hub.', {
  url: string('Write a URL such as http://proxy:3128, and put any password in proxy.credentialsSecret.', {
    pattern: '^https?://([\\w.-]+|\\[[\\da-fA-F:]+\\])(:\\d{1,5})?/?$',
  }),
  credentialsSecret: optional(name),
});

const overrides = object('Values for an agent.', {
  image: optional(
    string('Name an image, such as registry.example/beachhead-agent:0.1.0.', { pattern: '^\\w[\\w.:/@-]*$' }),
  ),
  imagePullPolicy: optional(choice('When to pull it.', ['Always', 'IfNotPresent', 'Never'])),
  imagePullSecrets: optional(list('Logins for its registry.', name)),
  namespace: optional(
    string('Use up to 63 lower-case letters, digits and hyphens.', { pattern: '^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$' }),
  ),
  replicas: optional(integer('One leads, and the rest stand by.', { minimum: 0, maximum: 9 })),
  resources: optional(object("The container's resources.", { requests: quantities, limits: quantities })),
  nodeSelector: optional(stringMap('Labels of the nodes that may run it.')),
  tolerations: optional(list('Taints to put up with.', toleration)),
  priorityClassName: optional(name),
  proxy: optional(proxy),
  extraArgs: optional(
    list('More flags.', string('Write each flag as --name or --name=value.', { pattern: '^--[a-z]' })),
  ),
  hostNetwork: optional(boolean("Use the node's network.")),
  apiServer: optional(
    string('Write HOST:PORT, such as 10.0.0.1:6443.', { pattern: '^([\\w.-]+|\\[[\\da-fA-F:]+\\]):\\d{1,5}$' }),
  ),
});

/** On a SveltosCluster: values for the agent that the manager installs there, as JSON. */
export const VALUES_ANNOTATION = 'beachhead.dev/agent-values';

/** Checks what a user wrote. `source` says where, for the stall that names each wrong field. */
export function readAgentValues(written: unknown, source: string): Partial<AgentValues> {
  const violations = validateValue(overrides, written);
  if (violations.length > 0) throw invalid(source, violations);
  return written as Partial<AgentValues>;
}

/** The defaults, then each layer in turn. Resources and the node selector merge by key; all else is replaced. */
export function agentValues(...layers: Partial<AgentValues>[]): AgentValues {
  return layers.reduce<AgentValues>(
    (under, layer) => ({
      ...under,
      ...Object.fromEntries(Object.entries(layer).filter(([, value]) => value !== undefined)),
      nodeSelector: { ...under.nodeSelector, ...layer.nodeSelector },
      resources: {
        requests: { ...under.resources.requests, ...layer.resources?.requests },
        limits: { ...under.resources.limits, ...layer.resources?.limits },
      },
    }),
    DEFAULT_AGENT_VALUES,
  );
}

function invalid(source: string, violations: Violation[]): Failure {
  const faults = violations.map(({ steps, message, cause, expected }) => {
    const choices = cause === 'unknown' ? `. Use one of ${expected?.join(', ')}` : '';
    return `${pathOf(steps) || 'the whole'} ${message}${choices}.`;
  });
  return stall('InvalidAgentValues', `${source}: ${faults.join(' ')}`);
}

/** The defaults, then the fleet's image, then the cluster's annotation. */
export function agentValuesFor({ metadata }: KubeObject, image?: string): AgentValues {
  const text = metadata.annotations?.[VALUES_ANNOTATION];
  const source = `the annotation ${VALUES_ANNOTATION}`;
  return agentValues({ image }, text === undefined ? {} : readAgentValues(parse(text, source), source));
}

function parse(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's message quotes the text, which may hold a proxy's password.
    throw stall('InvalidAgentValues', `${source} is not JSON. Write an object such as {"replicas": 2}.`);
  }
}
