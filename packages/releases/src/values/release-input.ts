import { hashOf } from '@beachhead/core';
import {
  fieldTemplatesOf,
  withFields,
  withRenderedEntry,
  type ChartIntent,
  type ReleaseExtras,
} from '@beachhead/profiles';
import { objectsInputOf } from '../inputs/objects-input.ts';
import { patchesInputOf } from '../inputs/patches-input.ts';
import type { TemplateScope } from '../inputs/template-scope.ts';
import { mirrorsOf } from '../postrender/image-mirrors.ts';
import type { ReleaseValues } from '../release-source.ts';
import { valuesInputOf, type ValuesInput } from './values-input.ts';

/** Everything that one release is made of on one cluster, but for its chart. */
export interface ReleaseInput extends ValuesInput, Pick<ChartIntent, 'absent' | 'patches' | 'inputs'> {
  /** Whether `render` gives extras. */
  hasExtras?: true;
}

const NO_VALUES: ValuesInput = { known: () => ({ values: {} }), render: () => Promise.resolve({ values: {} }) };

/** The entry, with the templates in its fields rendered. Each is rendered by itself, so no quote can break another. */
export async function renderedEntryOf(scope: TemplateScope, chart: ChartIntent): Promise<ChartIntent> {
  if (!chart.templated) return chart;
  const rendered = await Promise.all(
    [...fieldTemplatesOf(chart.entry)].map(async ([path, text]) => [path, await scope.field(path, text)] as const),
  );
  const byPath = new Map(rendered);
  return withRenderedEntry(
    chart,
    // What a cluster's label has put there must not be rendered again.
    withFields(chart.entry, (_, path) => byPath.get(path)?.replaceAll('{{', '{ {') ?? ''),
  );
}

/** Reads the hub, and renders no more than the names of sources. */
export async function releaseInputOf(scope: TemplateScope, chart: ChartIntent): Promise<ReleaseInput> {
  const objects = chart.objects && (await objectsInputOf(scope, chart, chart.objects));
  if (objects && 'absent' in objects) return { ...NO_VALUES, absent: objects.absent };
  const values = objects ? NO_VALUES : await valuesInputOf(scope, chart);
  const patches = await patchesInputOf(scope, chart);
  const fixed = fixedExtrasOf(scope, chart, patches.origins.length > 0);
  if (!objects && patches.origins.length === 0 && Object.values(fixed).every((part) => !part)) return values;

  const digestWith = (content: string | undefined): string =>
    hashOf([values.digest ?? values.known().values, content, patches.digest, fixed]);
  const render = async (): Promise<ReleaseValues> => {
    const [rendered, built, patched] = await Promise.all([values.render(), objects?.render(), patches.render()]);
    const secrets = [...(built?.secrets ?? []), ...patched.secrets];
    const extras = { ...fixed, digest: digestWith(built?.digest), manifest: built?.manifest, patches: patched.patches };
    return { ...rendered, extras: { ...extras, ...(secrets.length > 0 && { secrets }) } };
  };
  const inputs = {
    values: values.digest ?? hashOf(values.known().values),
    objects: objects?.digest,
    patches: patches.digest,
    metadata: (fixed.labels ?? fixed.annotations ?? fixed.mirrors) && hashOf({ ...fixed, sparesHooks: undefined }),
  };
  return { ...values, digest: digestWith(objects?.digest), render, patches: patches.origins, inputs, hasExtras: true };
}

function fixedExtrasOf(
  { profile, cluster }: TemplateScope,
  { entry }: ChartIntent,
  patched: boolean,
): Partial<ReleaseExtras> {
  const given = (map: Record<string, string> = {}): typeof map | undefined =>
    Object.keys(map).length > 0 ? map : undefined;
  const [labels, annotations] = [given(profile.spec?.extraLabels), given(profile.spec?.extraAnnotations)];
  const sparesHooks = entry.options?.postRenderStrategy === 'nohooks' && (patched || Boolean(labels ?? annotations));
  return { labels, annotations, mirrors: given(mirrorsOf(cluster)), sparesHooks: sparesHooks || undefined };
}
