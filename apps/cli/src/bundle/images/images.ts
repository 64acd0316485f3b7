import { mapImages } from '@beachhead/objects';
import { parseAllDocuments } from 'yaml';

/** The images in what `helm template` printed. */
export function imagesIn(manifest: string): string[] {
  const documents = parseAllDocuments(manifest, {
    schema: 'failsafe',
    merge: true,
    uniqueKeys: false,
    logLevel: 'silent',
  });
  const images = new Set<string>();
  for (const document of documents)
    mapImages(document.toJS({ maxAliasCount: 10_000 }), (image) => images.add(image) && image);
  return [...images].sort();
}
