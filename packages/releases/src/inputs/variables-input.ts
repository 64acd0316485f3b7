import { hashOf, type KustomizationRef } from '@beachhead/core';
import { isTemplate, overridesOn, variablesIn, type ChartIntent } from '@beachhead/profiles';
import { holdsTemplates, loadSources, templatesFirst, textsOf, type SourceText } from './hub-sources.ts';
import { templateOf, type TemplateScope } from './template-scope.ts';

/** A kustomization's variables on one cluster. */
export interface VariablesInput {
  digest: string;
  /** `secrets` is undefined if no Secret had a part in them. */
  render(): Promise<{ values: Record<string, string>; secrets?: string[] }>;
}

/**
 * Later ones win: `values`, the sources that are marked as templates, the plain ones; then the same for each override.
 */
export async function variablesInputOf(
  scope: TemplateScope,
  chart: ChartIntent,
  ref: KustomizationRef,
): Promise<VariablesInput> {
  const groups = [
    { prefix: '', values: ref.values ?? {}, valuesFrom: ref.valuesFrom },
    ...overridesOn(chart.settings, scope.cluster.metadata.labels).map(([index, { values, valuesFrom }]) => {
      const prefix = `overrides[${index}].`;
      const text = typeof values === 'string' ? values : JSON.stringify(values);
      return { prefix, values: variablesIn(text, `${prefix}values`), valuesFrom };
    }),
  ];
  const variables = new Map<string, SourceText & { templated: boolean }>();
  for (const { prefix, values, valuesFrom } of groups) {
    for (const [key, text] of Object.entries(values)) {
      variables.set(key, { key, origin: `${prefix}values.${key}`, text, secret: false, templated: isTemplate(text) });
    }
    for (const source of templatesFirst(await loadSources(scope, valuesFrom, `${prefix}valuesFrom`))) {
      for (const one of textsOf(source))
        variables.set(one.key, { ...one, templated: holdsTemplates(source) && isTemplate(one.text) });
    }
  }

  const all = [...variables.values()].map((one) => ({
    ...one,
    template: one.templated ? templateOf(one.origin, one.text, one.secret) : undefined,
  }));
  const binding = await scope.bind(all.flatMap(({ template }) => template ?? []));
  return {
    digest: hashOf([Object.fromEntries(all.map(({ key, text }) => [key, text])), binding.digest()]),
    async render() {
      const texts = await Promise.all(
        all.map(async ({ template, text }) => (template ? binding.render(template) : text)),
      );
      const secrets = texts.filter((_, index) => all[index]?.secret || (all[index]?.template && binding.secrets));
      return {
        values: Object.fromEntries(all.map(({ key }, index) => [key, texts[index] ?? ''])),
        secrets: secrets.length > 0 ? [...secrets, ...(binding.secrets ?? [])] : undefined,
      };
    },
  };
}
