import { ConfigMap, type Hub, loadKubeconfig, titleOf } from '@beachhead/core';
import { X509Certificate } from 'node:crypto';

/** Kubernetes publishes this one in every namespace. */
const ROOT_CA = 'kube-root-ca.crt';
/** The operator's ConfigMap of extra CAs, in agent-manager's namespace. */
const FURTHER_CAS = 'beachhead-hub-trust';

export interface Trust {
  bundle: string;
  /** False when the operator's list has a fault, or the hub's own CA is unknown and none is listed. */
  complete: boolean;
}

const BLOCK = /-----BEGIN ([A-Z0-9 ]+)-----[^-]*-----END \1-----/g;

/** The list is capped because every cluster gets a copy. */
const LARGEST_LIST = 32 * 1024;

/** The CAs that agents are to trust for the hub's API server. They are parsed once for all clusters. */
export class HubTrust {
  readonly #namespace: string;
  readonly #dialledCa: string;
  #last: { root?: ConfigMap; listed?: ConfigMap; trust: Trust } | undefined;

  private constructor(namespace: string, dialledCa: string) {
    this.#namespace = namespace;
    this.#dialledCa = dialledCa;
  }

  /** The CA of agent-manager's own kubeconfig is the fallback for a hub that publishes none. */
  static async open(namespace: string, kubeconfig: string | undefined): Promise<HubTrust> {
    const { ca = '' } = await (await loadKubeconfig({ kubeconfig })).endpoint();
    return new HubTrust(namespace, ca);
  }

  async read(hub: Hub): Promise<Trust> {
    const load = (name: string): Promise<ConfigMap | undefined> =>
      hub.load(ConfigMap, { namespace: this.#namespace, name });
    const [root, listed] = await Promise.all([load(ROOT_CA), load(FURTHER_CAS)]);
    if (this.#last && this.#last.root === root && this.#last.listed === listed) return this.#last.trust;

    const binary = Object.entries(listed?.binaryData ?? {}).map(([key, value]) => [key, atob(value)] as const);
    const entries = { ...Object.fromEntries(binary), ...listed?.data };
    const { bundle, fault } = bundleOf(root?.data?.['ca.crt'] ?? this.#dialledCa, entries);
    if (listed && fault) {
      const message = `${titleOf(listed)}: ${fault}. List only the PEM certificates of the hub's CAs. Until then agents keep the ones they have.`;
      hub.event(listed, { type: 'Warning', reason: 'InvalidCertificate', message });
    }
    this.#last = { root, listed, trust: { bundle, complete: !fault && bundle !== '' } };
    return this.#last.trust;
  }
}

/** The certificates in a PEM text, normalized, or what is wrong with it. A fault never quotes the text. */
function readCertificates(text: string): { certificates: string[] } | { fault: string } {
  const blocks = [...text.matchAll(BLOCK)];
  if (blocks.length !== text.split('-----BEGIN').length - 1) return { fault: 'has a PEM block that is cut short' };
  if (blocks.length === 0) return { fault: 'holds no PEM certificate' };
  const certificates: string[] = [];
  for (const [index, [block, type]] of blocks.entries()) {
    if (type !== 'CERTIFICATE') return { fault: `has something other than a certificate as block ${index + 1}` };
    try {
      certificates.push(new X509Certificate(block).toString());
    } catch {
      return { fault: `has a damaged certificate as block ${index + 1}` };
    }
  }
  return { certificates };
}

/** The hub's own CAs and then the listed ones, each once. With a fault in the list, only the hub's own. */
export function bundleOf(own: string, listed: Record<string, string>): { bundle: string; fault?: string } {
  const read = readCertificates(own);
  const base = 'fault' in read ? [] : read.certificates;
  const join = (further: string[]): string => [...new Set([...base, ...further])].join('');
  const further: string[] = [];
  for (const key of Object.keys(listed).sort()) {
    const entry = readCertificates(listed[key] ?? '');
    if ('fault' in entry) return { bundle: join([]), fault: `the key "${key}" ${entry.fault}` };
    further.push(...entry.certificates);
  }
  if (further.join('').length > LARGEST_LIST)
    return { bundle: join([]), fault: 'it holds more than 32 KiB of certificates' };
  return { bundle: join(further) };
}
