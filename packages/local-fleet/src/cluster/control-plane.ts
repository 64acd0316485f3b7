import { CertificateAuthority } from '@beachhead/certificates';
import type { KeyPair } from '@beachhead/certificates';
import { generateKeyPairSync } from 'node:crypto';
import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import { answersOk, freePort, type Daemon } from '../processes/daemon.ts';
import { flags, writeFiles } from '../processes/run.ts';
import type { Workspace } from '../processes/workspace.ts';
import { locateProgram } from '../programs/locate.ts';

export interface ControlPlaneOptions {
  /** Runs kube-controller-manager, to collect garbage, empty deleted namespaces, fill token Secrets and sign requests. */
  controllerManager?: boolean;
  /** Records every request, without bodies, as JSON lines in `auditLogPath`. */
  audit?: boolean;
  /** A second TLS name. Its certificate is `alias.crt` and `alias.key` in `directory`, which a test may replace. */
  alias?: string;
  /** Its CA is signed by a root that no client is given. */
  intermediateCa?: boolean;
  /** Calls validating webhooks. It is off by default, since one that a chart installs has no Pod to answer for it. */
  webhooks?: boolean;
  /** Without it, watches are served from etcd, and so feel its compaction [true]. */
  watchCache?: boolean;
}

export interface ControlPlane {
  name: string;
  /** The API server's URL. */
  server: string;
  /** An administrator's kubeconfig, as text. */
  kubeconfig: string;
  kubeconfigPath: string;
  auditLogPath?: string;
  /** Holds its certificates and logs. */
  directory: string;
  /** Comes back on the same port, with the same data, when stopped and started. */
  apiServer: Daemon;
}

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'None', users: ['system:apiserver'] }, { level: 'Metadata' }],
};

// Each of these waits for a controller or a Pod that does not exist here.
const IDLE_ADMISSION = 'ServiceAccount,StorageObjectInUseProtection,MutatingAdmissionWebhook';

export async function startControlPlane(
  workspace: Workspace,
  etcdFlags: string[],
  name: string,
  options: ControlPlaneOptions,
): Promise<ControlPlane> {
  const { controllerManager = false, audit = false, alias, webhooks = false, watchCache = true } = options;
  const directory = workspace.directory(name);
  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  const root = await CertificateAuthority.create(name);
  const ca = options.intermediateCa ? await root.issueAuthority(`${name} intermediate`) : root;
  const [serving, admin] = await Promise.all([
    ca.issueServer(['127.0.0.1']),
    ca.issueClient('admin', ['system:masters']),
  ]);
  const aliased = alias && (await ca.issueServer([alias]));
  const sni = aliased && (await writeFiles(directory, { 'alias.crt': aliased.cert, 'alias.key': aliased.key }));
  const kubeconfig = kubeconfigFor(name, server, ca.cert, admin);
  const tokenKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey;
  const file = await writeFiles(directory, {
    kubeconfig,
    'ca.crt': ca.cert,
    'ca.key': ca.key,
    'server.crt': serving.cert,
    'server.key': serving.key,
    'token.key': tokenKey.export({ type: 'sec1', format: 'pem' }).toString(),
    'audit-policy.json': JSON.stringify(AUDIT_POLICY),
  });
  const auditLogPath = audit ? join(directory, 'audit.log') : undefined;

  const apiServer = workspace.daemon({
    name: `kube-apiserver of ${name}`,
    program: await locateProgram('kube-apiserver'),
    args: [
      ...etcdFlags,
      ...flags({
        'etcd-prefix': etcdPrefixOf(directory),
        'bind-address': '127.0.0.1',
        'advertise-address': '127.0.0.1',
        // The `kubernetes` Service may not point at loopback.
        'endpoint-reconciler-type': 'none',
        'secure-port': port,
        'tls-cert-file': file['server.crt'],
        'tls-private-key-file': file['server.key'],
        'client-ca-file': file['ca.crt'],
        'authorization-mode': 'RBAC',
        'service-account-issuer': 'https://kubernetes.default.svc',
        'service-account-key-file': file['token.key'],
        'service-account-signing-key-file': file['token.key'],
        'service-cluster-ip-range': '10.96.0.0/16',
        'allow-privileged': true,
        // Some distributions turn this on, and it asks more of the apps' roles.
        'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
        'disable-admission-plugins': webhooks ? IDLE_ADMISSION : `${IDLE_ADMISSION},ValidatingAdmissionWebhook`,
        // Otherwise some deletions add a finalizer that nothing would remove.
        'enable-garbage-collector': controllerManager,
        // Streamed lists need a newer etcd, and with this on, every watch that names no resourceVersion is one.
        'feature-gates': 'WatchList=false',
        'enable-priority-and-fairness': false,
        'shutdown-watch-termination-grace-period': '1s',
        'watch-cache': watchCache,
        profiling: false,
      }),
      ...(sni ? flags({ 'tls-sni-cert-key': `${sni['alias.crt']},${sni['alias.key']}` }) : []),
      ...(auditLogPath
        ? flags({ 'audit-policy-file': file['audit-policy.json'], 'audit-log-path': auditLogPath })
        : []),
    ],
    // Trades some memory for a quicker start.
    env: { GOGC: '200' },
    logFile: join(directory, 'kube-apiserver.log'),
    isReady: async () =>
      (await answersOk(`${server}/readyz`, { ca: ca.cert, ...admin })) &&
      answersOk(`${server}/api/v1/namespaces/default`, { ca: ca.cert, ...admin }),
  });
  await apiServer.start();

  return { name, server, kubeconfig, kubeconfigPath: file.kubeconfig, auditLogPath, directory, apiServer };
}

/** Where in etcd the control plane with this directory keeps its objects. */
export function etcdPrefixOf(directory: string): string {
  return `/${basename(directory)}`;
}

/** Starts the few controllers that make sense without nodes. They work through their backlog, so nobody need wait. */
export async function startControllerManager(workspace: Workspace, plane: ControlPlane): Promise<Daemon> {
  const beside = (name: string): string => join(plane.directory, name);
  const daemon = workspace.daemon({
    name: `kube-controller-manager of ${plane.name}`,
    program: await locateProgram('kube-controller-manager'),
    args: flags({
      kubeconfig: plane.kubeconfigPath,
      controllers: 'clusterrole-aggregation,csrsigning,garbagecollector,namespace,serviceaccount-token',
      'secure-port': 0,
      'leader-elect': false,
      'kube-api-qps': 200,
      'kube-api-burst': 400,
      'root-ca-file': beside('ca.crt'),
      'cluster-signing-cert-file': beside('ca.crt'),
      'cluster-signing-key-file': beside('ca.key'),
      'service-account-private-key-file': beside('token.key'),
    }),
    logFile: beside('kube-controller-manager.log'),
    isReady: () => Promise.resolve(true),
  });
  await daemon.start();
  return daemon;
}

/** A self-contained kubeconfig with one context. */
export function kubeconfigFor(name: string, server: string, caCert: string, user: KeyPair): string {
  const inline = (pem: string): string => Buffer.from(pem).toString('base64');
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server, 'certificate-authority-data': inline(caCert) } }],
    users: [{ name, user: { 'client-certificate-data': inline(user.cert), 'client-key-data': inline(user.key) } }],
  };
  return stringify(config, { lineWidth: 0, compat: 'yaml-1.1' });
}
