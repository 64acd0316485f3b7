import { isRecord, type KubeObject } from '@beachhead/core';

/** On a SveltosCluster whose agent the manager installs. The value is an InstallRecord, as JSON. */
export const INSTALL_ANNOTATION = 'beachhead.dev/agent-install';

/** How the manager's last attempt to install or upgrade a cluster's agent ended. */
export interface InstallRecord {
  /** `Installed`, or one CamelCase word for what blocks the install. */
  reason: string;
  /** The cause and the fix. */
  message: string;
  /** The image of the agent that was last applied, which a failed upgrade does not change. */
  image?: string;
  namespace?: string;
}

/** Anyone who can edit the cluster can edit this annotation, so a malformed record counts as absent. */
export function installRecordOf({ metadata }: KubeObject): InstallRecord | undefined {
  try {
    const record: unknown = JSON.parse(metadata.annotations?.[INSTALL_ANNOTATION] ?? 'null');
    if (!isRecord(record)) return undefined;
    const [reason, message, image, namespace] = ['reason', 'message', 'image', 'namespace'].map((field) =>
      typeof record[field] === 'string' ? record[field] : undefined,
    );
    return reason && message ? { reason, message, image, namespace } : undefined;
  } catch {
    return undefined;
  }
}
