import { codeOf, messageOf } from '../api/failure.ts';

export interface StatusBody {
  code?: number;
  reason?: string;
  message?: string;
  details?: { kind?: string; causes?: { reason?: string; message?: string; field?: string }[] };
}

/** The API server answered, and the answer was no. */
export class ApiError extends Error {
  readonly status: number;
  /** The server's own word, such as `NotFound` or `AlreadyExists`. */
  readonly reason: string;
  /** The resource that the answer is about, such as `resourcequotas`. */
  readonly resource: string | undefined;
  readonly causes: NonNullable<NonNullable<StatusBody['details']>['causes']>;

  constructor(status: number, body: StatusBody) {
    super(body.message ?? `the API server answered with HTTP ${status}`);
    this.name = 'ApiError';
    this.status = status;
    this.reason = body.reason ?? '';
    this.resource = body.details?.kind;
    this.causes = body.details?.causes ?? [];
  }
}

/** The API server gave no answer. */
export class ConnectionError extends Error {
  /** A system or TLS code, such as `ECONNREFUSED`; `ETIMEDOUT` when a deadline passed. */
  readonly code: string | undefined;

  constructor(server: string, cause: unknown) {
    super(`cannot reach the API server at ${server}: ${messageOf(cause)}`, { cause });
    this.name = 'ConnectionError';
    this.code = codeOf(cause);
  }
}

export function isApiError(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && (statuses.length === 0 || statuses.includes(error.status));
}

/** Reads an error reply. Proxies answer with HTML or plain text, which is not worth repeating. */
export function apiErrorFrom(status: number, text: string): ApiError {
  try {
    return new ApiError(status, (JSON.parse(text) as StatusBody | null) ?? {});
  } catch {
    return new ApiError(status, {});
  }
}
