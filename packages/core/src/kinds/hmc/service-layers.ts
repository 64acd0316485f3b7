import { anything, boolean, described, integer, list, object, optional, string } from '../../schema/field.ts';
import type { Field, ValueOf } from '../../schema/field.ts';
import { labelSelector, textSourceFields } from '../references.ts';
import { helmOptions } from '../sveltos/helm-options.ts';
import { patch } from '../sveltos/patch.ts';

const valuesSource = object('A ConfigMap or Secret that holds values.', {
  ...textSourceFields,
  valuesKey: optional(string('The one key to read; by default all, or values.yaml with a targetPath.')),
  targetPath: optional(string("Where to put the key's text as a single value, such as auth.password.")),
});

export type ValuesSource = ValueOf<typeof valuesSource>;

const layers = {
  values: optional(
    anything('Values for the chart, as an object or as YAML text. Text may be a Go template over `.Cluster`.'),
  ),
  valuesFrom: optional(
    list(
      'More values, laid over `values` in order: first the plain sources, then those annotated ' +
        'projectsveltos.io/template.',
      valuesSource,
    ),
  ),
  patches: optional(list('Changes to the objects, made in order after rendering.', patch)),
};

/** What a service and each of its overrides may set. */
export const serviceLayers: typeof layers = layers;

const override = object('What is different on some clusters.', {
  clusterSelector: described('Selects those clusters by label. It must not be empty.', labelSelector),
  ...layers,
  disable: optional(boolean('Leave the service out there, or with false put it in.')),
});

export type ServiceOverride = ValueOf<typeof override>;
export const serviceOverrides: Field<ServiceOverride[]> = list(
  'Laid over the service in order, each on the clusters that it selects.',
  override,
);

const settings = object('What a profile has no field for.', {
  policyRef: optional(integer('The item of policyRefs that is this release.', { minimum: 0 })),
  kustomizationRef: optional(integer('The item of kustomizationRefs that is this release.', { minimum: 0 })),
  options: optional(described('The options of such an item.', helmOptions)),
  valuesFrom: layers.valuesFrom,
  patches: layers.patches,
  disable: optional(boolean('Leave it out wherever no override puts it in.')),
  keep: optional(boolean('Where it is left out, a release that is installed stays as it is.')),
  overrides: optional(serviceOverrides),
});

/** One release's part of a profile's annotation beachhead.dev/entries. */
export type EntrySettings = ValueOf<typeof settings>;
export const entrySettings: Field<EntrySettings> = settings;
