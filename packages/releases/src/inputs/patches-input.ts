import {
  hashOf,
  messageOf,
  patchField,
  pathOf,
  stall,
  validateValue,
  type KubeObject,
  type Patch,
} from '@beachhead/core';
import { documentsIn } from '@beachhead/objects';
import { isTemplate, MOST_PATCHES, overridesOn, releaseKeyOf, targetFaultOf } from '@beachhead/profiles';
import type { ChartIntent, ReleaseExtras } from '@beachhead/profiles';
import { checkPatchSize, readPatch, textsInPatch, textsMadeBy } from '../postrender/read-patch.ts';
import type { Template } from '../templates/template-reads.ts';
import { holdsTemplates, loadSources, templatesFirst, textsOf } from './hub-sources.ts';
import { templateOf, type TemplateScope } from './template-scope.ts';

/** One entry's patches on one cluster. */
export interface PatchesInput {
  /** Where each was written, in the order in which they are made. */
  origins: string[];
  digest?: string;
  render(): Promise<Pick<ReleaseExtras, 'patches'> & { secrets: string[] }>;
}

/** `inline` is the patch of a list. Without it, the text is a source's, and holds the patch and its target. */
type Written = Template & { inline?: Patch; templated: boolean };

const inlinePatches = new WeakMap<Patch, Omit<Written, 'origin'>>();
const sourcePatches = new WeakMap<KubeObject, Written[]>();

/** The profile's own, then those of its templated sources and its plain ones, then the service's and its overrides'. */
export async function patchesInputOf(scope: TemplateScope, chart: ChartIntent): Promise<PatchesInput> {
  const { patches, patchesFrom } = scope.profile.spec ?? {};
  const sources = templatesFirst(await loadSources(scope, patchesFrom, 'patchesFrom'));
  const ofService = ` of service ${releaseKeyOf(chart)}`;
  const written = [
    ...listed(patches, 'spec.', ''),
    ...sources.flatMap(writtenIn),
    ...listed(chart.settings?.patches, '', ofService),
    ...overridesOn(chart.settings, scope.cluster.metadata.labels).flatMap(([index, override]) =>
      listed(override.patches, `overrides[${index}].`, ofService),
    ),
  ];
  if (written.length === 0) return { origins: [], render: () => Promise.resolve({ secrets: [] }) };
  if (written.length > MOST_PATCHES) {
    throw stall('InvalidPatch', `it has ${written.length} patches, and the limit is ${MOST_PATCHES}. Merge some.`);
  }

  const binding = await scope.bind(written.filter(({ templated }) => templated));
  const read = async (one: Written): Promise<Patch & { origin: string }> => {
    const { origin, inline, templated } = one;
    const text = templated ? await binding.render(one) : one.text;
    return { origin, ...(inline ? { ...inline, patch: text } : patchIn(origin, text)) };
  };
  return {
    origins: written.map(({ origin }) => origin),
    digest: hashOf([written.map(({ text, inline }) => [text, inline?.target]), binding.digest()]),
    async render() {
      const patches = await Promise.all(written.map(read));
      const secrets = patches.flatMap((patch, index) => {
        const texts = textsInPatch(readPatch(patch));
        return written[index]?.secret ? texts : binding.secrets ? textsMadeBy(written, texts) : [];
      });
      return { patches, secrets: [...secrets, ...(binding.secrets ?? [])] };
    },
  };
}

function listed(patches: readonly Patch[] = [], prefix: string, suffix: string): Written[] {
  return patches.map((inline, index) => {
    const known = inlinePatches.get(inline) ?? {
      ...templateOf('', inline.patch),
      inline,
      templated: isTemplate(inline.patch),
    };
    inlinePatches.set(inline, known);
    return { ...known, origin: `${prefix}patches[${index}]${suffix}` };
  });
}

function writtenIn(source: KubeObject): Written[] {
  const written =
    sourcePatches.get(source) ??
    textsOf(source).map(({ origin, text, secret }) => {
      return {
        ...templateOf(`the patch in ${origin}`, text, secret),
        templated: holdsTemplates(source) && isTemplate(text),
      };
    });
  sourcePatches.set(source, written);
  return written;
}

function patchIn(origin: string, text: string): Patch {
  const invalid = (cause: string): Error =>
    stall('InvalidPatch', `${origin} cannot be read: ${cause}. Write one document with the text patch, and a target.`);
  checkPatchSize(origin, text);
  let values: unknown[];
  try {
    values = documentsIn(text).flatMap(({ value }) => (value === null ? [] : [value]));
  } catch (error) {
    throw invalid(messageOf(error));
  }
  // A template may well have nothing to say for some clusters.
  const [value = { patch: '' }, second] = values;
  if (second !== undefined) throw invalid('it has several documents');
  const [violation] = validateValue(patchField, value);
  if (violation)
    throw invalid(
      `${violation.cause === 'unknown' ? 'one of its keys' : pathOf(violation.steps) || 'it'} ${violation.message}`,
    );
  const fault = targetFaultOf((value as Patch).target, 'target');
  if (fault) throw stall('InvalidPatch', `${origin}: ${fault}`);
  return value as Patch;
}
