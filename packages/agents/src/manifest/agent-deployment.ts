import type { AnyObject } from '@beachhead/core';
import type { AgentValues, Toleration } from './agent-values.ts';

/** The name of the agent's Deployment, its ServiceAccount, and the Lease by which its replicas elect a leader. */
export const AGENT_NAME = 'beachhead-agent';

const SELECTOR = { 'app.kubernetes.io/name': AGENT_NAME };
export const AGENT_OBJECT_LABELS: Record<string, string> = { ...SELECTOR, 'app.kubernetes.io/part-of': 'beachhead' };

// Tolerations for the taints that keep Pods off a node that has no CNI yet.
const UNREADY_NODE: Toleration[] = ['not-ready', 'network-unavailable'].map((taint) => ({
  key: `node.kubernetes.io/${taint}`,
  operator: 'Exists',
  effect: 'NoSchedule',
}));

export function agentDeployment(values: AgentValues): AnyObject {
  const { namespace, replicas, hostNetwork, nodeSelector, priorityClassName, imagePullSecrets } = values;
  const tolerations = [...(hostNetwork ? UNREADY_NODE : []), ...values.tolerations];
  const pod = {
    serviceAccountName: AGENT_NAME,
    terminationGracePeriodSeconds: 60,
    // The cluster's DNS needs the CNI too.
    ...(hostNetwork && { hostNetwork, dnsPolicy: 'Default' }),
    nodeSelector,
    ...(tolerations.length > 0 && { tolerations }),
    ...(priorityClassName && { priorityClassName }),
    ...(imagePullSecrets.length > 0 && { imagePullSecrets: imagePullSecrets.map((name) => ({ name })) }),
    // The image names its user. OpenShift chooses another, and refuses a Pod that insists on one.
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [containerOf(values)],
    volumes: [{ name: 'tmp', emptyDir: {} }],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: AGENT_NAME, namespace, labels: AGENT_OBJECT_LABELS },
    spec: {
      replicas,
      // On a single node, the old Pod holds the ports that the new one needs.
      ...(hostNetwork && { strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } }),
      selector: { matchLabels: SELECTOR },
      template: { metadata: { labels: AGENT_OBJECT_LABELS }, spec: pod },
    },
  };
}

function containerOf(values: AgentValues): object {
  const { image, imagePullPolicy, resources, hostNetwork, proxy, extraArgs, apiServer } = values;
  // On the host network, ports 8080 and 8081 are likely to be taken.
  const [metrics, probes] = hostNetwork ? [19480, 19481] : [8080, 8081];
  const probe = (path: string): object => ({ httpGet: { path, port: 'probes' } });
  return {
    name: 'agent',
    image,
    imagePullPolicy,
    args: [
      '--leader-elect',
      ...(hostNetwork ? [`--metrics-bind-address=:${metrics}`, `--health-probe-bind-address=:${probes}`] : []),
      ...(proxy ? [`--hub-proxy=${proxy.url}`] : []),
      ...(proxy?.credentialsSecret ? [`--hub-proxy-secret=${proxy.credentialsSecret}`] : []),
      ...extraArgs,
    ],
    env: [
      { name: 'POD_NAMESPACE', valueFrom: { fieldRef: { fieldPath: 'metadata.namespace' } } },
      ...(apiServer ? apiServerVariables(apiServer) : []),
    ],
    ports: [
      { name: 'metrics', containerPort: metrics },
      { name: 'probes', containerPort: probes },
    ],
    startupProbe: { ...probe('/healthz'), periodSeconds: 2, timeoutSeconds: 10, failureThreshold: 300 },
    livenessProbe: { ...probe('/healthz'), periodSeconds: 20, timeoutSeconds: 20, failureThreshold: 6 },
    readinessProbe: { ...probe('/readyz'), periodSeconds: 5, timeoutSeconds: 10 },
    resources,
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }],
  };
}

function apiServerVariables(address: string): object[] {
  const colon = address.lastIndexOf(':');
  return [
    { name: 'KUBERNETES_SERVICE_HOST', value: address.slice(0, colon).replace(/^\[|\]$/g, '') },
    { name: 'KUBERNETES_SERVICE_PORT', value: address.slice(colon + 1) },
  ];
}
