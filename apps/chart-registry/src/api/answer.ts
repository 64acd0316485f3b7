import type { OutgoingHttpHeaders } from 'node:http';
import type { Content } from '../bundles/catalog.ts';

export interface RegistryResponse {
  status: number;
  headers: OutgoingHttpHeaders;
  /** Text, or some bytes of a bundle. */
  body?: string | Pick<Content, 'snapshot' | 'offset' | 'size'>;
}

/** The error codes of the OCI distribution specification that a pull can get. */
type ErrorCode =
  | 'BLOB_UNKNOWN'
  | 'DIGEST_INVALID'
  | 'MANIFEST_UNKNOWN'
  | 'NAME_INVALID'
  | 'NAME_UNKNOWN'
  | 'SIZE_INVALID'
  | 'UNSUPPORTED';

export function json(value: object, headers: OutgoingHttpHeaders = {}): RegistryResponse {
  const body = JSON.stringify(value);
  const described = { 'content-type': 'application/json', 'content-length': Buffer.byteLength(body) };
  return { status: 200, headers: { ...described, ...headers }, body };
}

export function errorResponse(
  status: number,
  code: ErrorCode,
  message: string,
  headers?: OutgoingHttpHeaders,
): RegistryResponse {
  return { ...json({ errors: [{ code, message }] }, headers), status };
}
