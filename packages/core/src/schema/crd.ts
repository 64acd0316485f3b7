import { resourceNameOf } from '../api/kind.ts';
import type { AnyObject } from '../api/object.ts';
import type { DefinedKind } from './define-kind.ts';
import type { Schema } from './field.ts';

/** The CustomResourceDefinition of a kind. */
export function crdOf(kind: DefinedKind): AnyObject {
  const { columns, shortNames, categories = [], labels, olderVersions = [] } = kind.definition;
  const age = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: resourceNameOf(kind), labels: { 'app.kubernetes.io/part-of': 'beachhead', ...labels } },
    spec: {
      group: kind.group,
      scope: kind.namespaced ? 'Namespaced' : 'Cluster',
      names: {
        kind: kind.kind,
        listKind: `${kind.kind}List`,
        plural: kind.plural,
        singular: kind.kind.toLowerCase(),
        ...(shortNames && { shortNames }),
        categories: ['beachhead', ...categories],
      },
      versions: [kind.version, ...olderVersions].map((name) => ({
        name,
        served: true,
        storage: name === kind.version,
        subresources: { status: {} },
        additionalPrinterColumns: [...columns.map((column) => ({ type: 'string', ...column })), age],
        schema: { openAPIV3Schema: openApiSchemaOf(kind) },
      })),
    },
  };
}

export function openApiSchemaOf({ definition: { description, spec, status } }: DefinedKind): Schema {
  const isDemanded = spec.required ?? spec['x-kubernetes-validations']?.some(({ rule }) => rule.includes('oldSelf'));
  const root: Schema = {
    type: 'object',
    description,
    properties: {
      apiVersion: { type: 'string', description: 'The group and version of this object.' },
      kind: { type: 'string', description: 'The kind of this object.' },
      metadata: { type: 'object' },
      // Controllers can count on a spec: it is required where it has a required field or cannot be changed, and filled
      // in elsewhere.
      spec: isDemanded ? spec : { ...spec, default: {} },
      status,
    },
    ...(isDemanded && { required: ['spec'] }),
  };
  return mapSchema(root, ({ 'x-beachhead-support': _, ...standard }) => standard);
}

/** Applies `change` to every schema within `schema`, the innermost first. */
export function mapSchema(schema: Schema, change: (schema: Schema) => Schema): Schema {
  const { properties, items } = schema;
  const entries = Object.entries(properties ?? {}).map(([name, field]) => [name, mapSchema(field, change)] as const);
  return change({
    ...schema,
    ...(properties && { properties: Object.fromEntries(entries) }),
    ...(items && { items: mapSchema(items, change) }),
  });
}
