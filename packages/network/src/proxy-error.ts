import { networkFaultOf } from './network-fault.ts';

/** The fault lies with a proxy or its address, not with the server behind it. The message never holds a login. */
export class ProxyError extends Error {
  override readonly name = 'ProxyError';
  /** The HTTP status with which it refused. */
  readonly status: number | undefined;

  constructor(message: string, options: ErrorOptions & { status?: number } = {}) {
    super(message, options);
    this.status = options.status;
  }

  static refusal({ host }: URL, target: string, status: number): ProxyError {
    const cause = status === 407 ? 'wants a login that it accepts' : `did not connect to ${target}`;
    return new ProxyError(`the proxy ${host} ${cause} (HTTP ${status})`, { status });
  }

  static failure({ host }: URL, cause: unknown): ProxyError {
    // The libraries' own errors have no code, but a short message.
    const { code, message } = cause as NodeJS.ErrnoException;
    const fault = code ? networkFaultOf(cause, host).message : `${host}: ${message.slice(0, 100)}`;
    return new ProxyError(`the proxy failed: ${fault}`, { cause });
  }
}
