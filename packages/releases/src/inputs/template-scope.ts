import { asFailure, Failure, hashOf, stall, type KubeObject } from '@beachhead/core';
import { confinementOf, hasProxyTemplates, isTemplate, type AnyProfile } from '@beachhead/profiles';
import { LRUCache } from 'lru-cache';
import type { HubReader } from '../release-source.ts';
import { RESOURCES } from '../templates/resource-functions.ts';
import { clusterPartsFor, templateDataFor } from '../templates/template-data.ts';
import { TemplateError } from '../templates/template-fault.ts';
import { readingsOf, readsOf, type Template } from '../templates/template-reads.ts';
import type { TemplateRenderer } from '../templates/template-renderer.ts';
import { tokensOf } from '../templates/template-tokens.ts';
import { templateResourcesFor, type AccessCheck } from './template-resources.ts';

/** Some templates, and all that they can see on one cluster. */
export interface BoundTemplates {
  data: object;
  /** Covers the texts and what they read, and so needs no rendering. */
  digest(this: void): string;
  /** The contents of the Secrets among the data. Undefined if there is no Secret. */
  secrets?: string[];
  render(this: void, template: Template): Promise<string>;
}

export function templateOf(origin: string, text: string, secret?: boolean): Template {
  return { origin, text, secret, reads: readsOf(text) };
}

/** A name that changed with each restart would move a release, or read another source. */
const UNSTABLE = /^(rand\w+|uuidv4|now|shuffle)$/;
const FAILURE_LIFETIME = 30_000;

/** Why a template will not do for a short field. It completes "the template …". */
export function unstableCallIn(template: string): string | undefined {
  const call = tokensOf(template).find(({ kind, text }) => kind === 'word' && UNSTABLE.test(text));
  return call && `calls ${call.text}, but must give the same each time. Do without that.`;
}

/**
 * Rendered fields, by namespace, text and the data that the text reads. A namespace is the unit of tenancy, and shares
 * results with no other.
 */
const fields = new LRUCache<string, Promise<string>>({ max: 20_000 });

/** What the templates of one entry can read for one cluster, and how they are rendered. */
export class TemplateScope {
  /** The first optional object that was looked for and does not exist, such as `ConfigMap team/extra`. */
  lacking?: string;
  readonly hub: HubReader;
  readonly cluster: KubeObject;
  readonly profile: AnyProfile;
  readonly renderer: TemplateRenderer;
  readonly checkAccess: AccessCheck | undefined;

  constructor(parts: Pick<TemplateScope, 'hub' | 'cluster' | 'profile' | 'renderer' | 'checkAccess'>) {
    ({ hub: this.hub, cluster: this.cluster, profile: this.profile } = parts);
    ({ renderer: this.renderer, checkAccess: this.checkAccess } = parts);
  }

  get clusterNamespace(): string {
    return this.cluster.metadata.namespace ?? '';
  }

  /** The only namespace that the profile may read, if it is confined. */
  get confinement(): string | undefined {
    return confinementOf(this.profile);
  }

  /** Loads what the templates read from the hub. It starts no process. */
  async bind(templates: readonly Template[], { resources = true } = {}): Promise<BoundTemplates> {
    const lenient = hasProxyTemplates(this.profile);
    const { objects, secrets } = (resources && (await templateResourcesFor(this, templates))) || {};
    const names = { ClusterNamespace: this.clusterNamespace, ClusterName: this.cluster.metadata.name };
    const named = Object.entries(names).filter(
      ([name]) => !lenient && templates.some(({ text }) => text.includes(`.${name}`)),
    );
    const data = {
      ...templateDataFor(this.cluster),
      ...(await clusterPartsFor(this.hub, this.cluster, templates, lenient ? 'CAAPH' : 'Sveltos')),
      ...Object.fromEntries(named),
      ...(objects && { [RESOURCES]: objects }),
    };
    return {
      data,
      secrets,
      digest: () => hashOf(templates.map(({ text, reads }) => [text, readingsOf(reads, data)])),
      render: (template) =>
        this.render({ ...template, secret: template.secret || secrets !== undefined }, data, lenient),
    };
  }

  async render(
    { origin, text, secret = false }: Omit<Template, 'reads'>,
    data: object,
    lenient = false,
  ): Promise<string> {
    try {
      return await this.renderer.render(this.clusterNamespace, { text, secret, data, lenient });
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      throw stall(
        'InvalidTemplate',
        `the template in ${origin} cannot be rendered: ${error.message}. Correct it, or the cluster that it reads.`,
      );
    }
  }

  /**
   * A short field, such as a name, a path or a version. No plan can be made without it, so it is rendered at once.
   * With `resources: false` it cannot read the objects of `templateResourceRefs`.
   */
  async field(origin: string, text: string, options?: { resources: boolean }): Promise<string> {
    if (!isTemplate(text)) return text;
    const refuse = (cause: string): Failure => stall('InvalidTemplate', `the template in ${origin} ${cause}`);
    const unstable = unstableCallIn(text);
    if (unstable) throw refuse(unstable);
    const template = templateOf(origin, text);
    const { digest, secrets, render } = await this.bind([template], options);
    if (secrets) throw refuse('reads a Secret, but its result shows in statuses. Read a ConfigMap.');

    const key = `${this.clusterNamespace} ${origin} ${digest()}`;
    const known = fields.get(key);
    if (known) return known;
    const rendering = render(template).then((output) => {
      if (output.length > 1024) throw refuse('gives more than 1,024 characters. Correct it.');
      return output.trim();
    });
    fields.set(key, rendering);
    rendering.catch((error: unknown) => {
      if (asFailure(error).remedy === 'retry') setTimeout(() => fields.delete(key), FAILURE_LIFETIME).unref();
    });
    return rendering;
  }
}
