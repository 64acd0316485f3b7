import type { AnyObject } from '@beachhead/core';
import { gunzipSync } from 'node:zlib';

/** The parts of Helm's record that tests read. The others are there too. */
export interface ReleaseRecord {
  version: number;
  manifest?: string;
  info: { status: string; description?: string };
  hooks?: { name: string; last_run?: { phase?: string } }[];
}

/** A record's Secret with `release` in place of its encoded data. Any other object is returned as it is. */
export function withRecordDecoded(object: AnyObject): AnyObject & { release?: ReleaseRecord } {
  if (object.type !== 'helm.sh/release.v1') return object;
  const { release, ...data } = object.data as { release: string };
  const json = gunzipSync(Buffer.from(atob(release), 'base64')).toString();
  return { ...object, data, release: JSON.parse(json) as ReleaseRecord };
}
