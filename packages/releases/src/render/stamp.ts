import { requestDigestOf } from '@beachhead/profiles';
import type { Stamp } from '../record/release-labels.ts';
import type { ChartArchive } from '../release-source.ts';
import { versionOfObjects } from './render-objects.ts';
import type { RevisionRequest } from './render-revision.ts';

/** The stamp of a revision that answers a request. Two with the same `input` would be the same revision. */
export function stampFor(request: RevisionRequest, archive: ChartArchive): Stamp {
  const { extras } = request;
  const chart = { ...request.chart, digest: extras?.manifest ? 'objects' : archive.digest };
  return {
    request: request.digest,
    input: requestDigestOf({ ...request, chart, valuesDigest: extras?.digest ?? request.valuesDigest }),
    chartVersion: extras?.manifest ? versionOfObjects(extras) : archive.version,
  };
}
