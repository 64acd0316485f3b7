import { type AnyObject, chartLocationOf, hashOf, type LocalChart } from '@beachhead/core';

/** Who asked for a HelmChart, as the API server tells a webhook. */
export interface UserInfo {
  username: string;
  uid?: string;
  groups?: string[];
  extra?: Record<string, string[]>;
}

/** The result of rendering one input of one HelmChart. It is made once, and then applied as often as needed. */
export interface Render {
  /** The digest of the spec that was rendered, from `inputOf`. */
  input: string;
  chart: { name: string; version: string; digest: string };
  /** In the order in which to apply them, CRDs first. Namespaced objects have a namespace, and no others do. */
  objects: AnyObject[];
  /** The hooks that were left out. */
  hooks: { kind: string; name: string; events: string[] }[];
  /** What the chart looked up and was not shown, as its author is unknown: `secrets default/tls`. */
  hiddenLookups?: string[];
  /** The user whom the webhook checked it against. */
  approvedFor?: string;
  /** The digest of that user's whole identity. */
  approvedAs?: string;
}

/** One request, as an authorizer sees it. */
export interface ResourceAccess {
  verb: string;
  group: string;
  resource: string;
  version?: string;
  subresource?: string;
  namespace?: string;
  name?: string;
}

/** Decides what a chart's `lookup` calls may see. */
export type Viewer =
  /** A known author. A lookup that they may not make is an error. */
  | { may(access: ResourceAccess): Promise<boolean>; username?: string }
  /** An unknown author, who is shown the HelmChart's own objects. */
  | { owns(live: AnyObject): boolean | Promise<boolean> };

/** A new value asks for a new render of the same spec. */
export const RENDER_ANNOTATION = 'beachhead.dev/render';

/**
 * The digest of the spec, and of the annotations that stand in for its fields. The generation is part of it, so that a
 * return to an earlier spec does not find that spec's render, with its old approval and passwords.
 */
export function inputOf(chart: LocalChart): string {
  const { generation, annotations } = chart.metadata;
  return hashOf([chartLocationOf(chart), chart.spec.values ?? {}, generation, annotations?.[RENDER_ANNOTATION]]);
}
