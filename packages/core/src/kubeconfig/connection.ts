/** Everything that one request needs to reach an API server. Certificates and keys are PEM. */
export interface Endpoint {
  server: string;
  ca?: string;
  cert?: string;
  key?: string;
  insecure?: boolean;
  serverName?: string;
  /** Without one, `HTTPS_PROXY` and `NO_PROXY` decide. */
  proxyUrl?: string;
  headers: Record<string, string>;
  /** Headers that are sent once for each value, such as `Impersonate-Group`. */
  repeatedHeaders?: Record<string, string[]>;
}

/** A way to reach an API server. It is asked again from time to time, since tokens expire. */
export interface Connection {
  readonly server: string;
  /** The context's namespace, or the Pod's own. */
  readonly namespace?: string;
  endpoint(): Promise<Endpoint>;
  /** Called when the server refuses the credentials, so that `endpoint` does not return the same ones again. */
  forget?(): void;
}

/** A kubeconfig that cannot be used. The message never quotes its content. */
export class KubeconfigError extends Error {
  override readonly name = 'KubeconfigError';
}
