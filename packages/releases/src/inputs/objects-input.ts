import { asFailure, clip, hashOf, messageOf, stall, type AnyObject, type KubeObject } from '@beachhead/core';
import { generateByScript, isSecret, manifestOf, parseManifest } from '@beachhead/objects';
import { isTemplate, type ChartIntent, type ObjectSource, type ReleaseExtras } from '@beachhead/profiles';
import { LRUCache } from 'lru-cache';
import { buildKustomization } from '../kustomize/build-kustomization.ts';
import { textsInObject, textsMadeBy } from '../postrender/read-patch.ts';
import { RESOURCES } from '../templates/resource-functions.ts';
import type { Template } from '../templates/template-reads.ts';
import { holdsTemplates, loadSource, type SourceText } from './hub-sources.ts';
import { contentOf, MOST_MANIFEST, pathInSource, type SourceContent } from './source-content.ts';
import { templateOf, type TemplateScope } from './template-scope.ts';
import { variablesInputOf } from './variables-input.ts';

/** The plain objects of one entry on one cluster. */
export interface ObjectsInput {
  /** A digest of the inputs, computed without rendering. For a Git source it therefore covers the whole commit. */
  digest: string;
  /** The `digest` in the result covers only the content that the objects were made from. */
  render(): Promise<{ manifest: ReleaseExtras['manifest']; digest: string; secrets?: string[] }>;
}

interface Found {
  scope: TemplateScope;
  source: KubeObject;
  content: SourceContent;
  path: string;
  /** The source, and the path if there is one. */
  origin: string;
}

interface Built {
  text: string;
  digest: string;
}

const LUA_ANNOTATION = 'projectsveltos.io/lua';
/** Kubernetes sets these. They come along when an object is copied from a cluster. */
const SERVERS_OWN = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields'];

/** What is the same for every cluster is made once. */
const builds = new LRUCache<string, Promise<Built>>({ max: 50, ttl: 600_000, ttlAutopurge: true });
/** Parsed templates are cached, since every pass needs to know what they read. */
const templates = new LRUCache<string, Promise<(Template & { plain: boolean })[]>>({
  max: 500,
  ttl: 3_600_000,
  ttlAutopurge: true,
});

/** `absent` is the title of an optional source that does not exist. */
export async function objectsInputOf(
  scope: TemplateScope,
  chart: ChartIntent,
  objects: ObjectSource,
): Promise<ObjectsInput | { absent: string }> {
  const field = chart.settings?.options ? 'its template' : (chart.field ?? '');
  const { title, source } = await loadSource(scope, objects.ref, field);
  if (!source) return { absent: title };
  const content = contentOf(source, scope.renderer.signal);
  const path = pathInSource(await scope.field(`${field}.path`, objects.ref.path ?? ''), `the path of ${field}`);
  const found = { scope, source, content, path, origin: path === '.' ? title : `"${path}" of ${title}` };
  if (objects.feature === 'Kustomize') return kustomizationInputOf(found, chart, objects, field);
  if (holdsTemplates(source) || isLua(source)) return templatesInputOf(found);

  const id = `${content.id} ${found.origin}`;
  const build = async (): Promise<Built> => {
    const texts = await content.texts(path);
    return { text: await manifestFrom(texts, found), digest: hashOf(texts.map(({ text }) => text)) };
  };
  return { digest: hashOf(id), render: async () => rendered(found, await shared(builds, id, build)) };
}

async function templatesInputOf(found: Found): Promise<ObjectsInput> {
  const { scope, source, content, path, origin } = found;
  const lua = isLua(source);
  const texts = await shared(templates, `${content.id} ${origin} ${lua}`, async () =>
    (await content.texts(path)).map(({ origin, text, secret }) => {
      const template = lua
        ? { origin, text, secret, reads: [{ path: [RESOURCES], extent: 'whole' as const }] }
        : templateOf(origin, text, secret);
      return { ...template, plain: !lua && !isTemplate(text) };
    }),
  );
  const { data, secrets, render, ...binding } = await scope.bind(texts);
  const digest = binding.digest();
  const outputOf = async (template: (typeof texts)[number]): Promise<Pick<SourceText, 'origin' | 'text'>> => {
    if (template.plain) return template;
    const text = await (lua ? scriptOutputOf(template, data, secrets !== undefined) : render(template));
    return { origin: `the output of ${template.origin}`, text };
  };
  return {
    digest: hashOf([digest, lua]),
    async render() {
      // A template may well have nothing for some clusters.
      const mayBeEmpty = texts.some(({ plain, text }) => !plain && text.trim() !== '');
      const text = await manifestFrom(await Promise.all(texts.map(outputOf)), found, { mayBeEmpty });
      return { ...rendered(found, { text, digest }), secrets: await secretsOf(text, texts, secrets) };
    },
  };
}

async function kustomizationInputOf(
  found: Found,
  chart: ChartIntent,
  { ref }: ObjectSource,
  field: string,
): Promise<ObjectsInput> {
  const { scope, source, content, path: folder, origin } = found;
  const secret = source.kind === 'Secret';
  const components = await Promise.all(
    (ref.components ?? []).map((one, index) => scope.field(`${field}.components[${index}]`, one)),
  );
  const namespace = await scope.field(`${field}.targetNamespace`, ref.targetNamespace ?? '');
  const variables = await variablesInputOf(scope, chart, ref);
  const id = JSON.stringify([content.id, origin, components]);
  const build = async (): Promise<Built> => {
    const text = await buildKustomization(scope.renderer, {
      archive: await content.archive(),
      folder,
      components,
      origin,
      secret,
    });
    return { text, digest: hashOf(text) };
  };
  return {
    digest: hashOf([id, namespace, variables.digest]),
    async render() {
      const built = await shared(builds, id, build);
      const { values, secrets } = await variables.render();
      const output = {
        origin: `what kustomize built from ${origin}`,
        text: built.text,
        secret: secret || secrets !== undefined,
      };
      const filled = Object.keys(values).length > 0 && isTemplate(built.text);
      if (filled) output.text = await scope.render(output, values);
      const make = async (): Promise<Built> => ({
        text: await manifestFrom([output], found, { namespace }),
        digest: hashOf([built.digest, namespace, filled && variables.digest]),
      });
      const made = await (filled ? make() : shared(builds, `${id} ${namespace}`, make));
      return { ...rendered(found, made), secrets: await secretsOf(made.text, [built], filled ? secrets : undefined) };
    },
  };
}

function rendered(
  { source, content, origin }: Found,
  { text, digest }: Built,
): Awaited<ReturnType<ObjectsInput['render']>> {
  return { digest, manifest: { text, origin, revision: content.revision, secret: source.kind === 'Secret' } };
}

/** Stalls on a text that is no stream of objects, and on a source that has none, which would prune all. */
async function manifestFrom(
  texts: readonly Pick<SourceText, 'origin' | 'text'>[],
  { origin: whole }: Found,
  { mayBeEmpty = false, namespace = '' } = {},
): Promise<string> {
  if (texts.reduce((sum, { text }) => sum + text.length, 0) > MOST_MANIFEST) {
    throw stall('SourceTooLarge', `${whole} comes to more than 16 MiB. Split it.`);
  }
  const objects: AnyObject[] = [];
  for (const { origin, text } of texts) {
    const parsed = await parseManifest(text).catch((error: unknown) => {
      const fix = /^file "(.*\/)?kustomization\.ya?ml"/.test(origin)
        ? 'Deploy the folder as a kustomization'
        : 'Correct it, or leave it out';
      throw stall('InvalidManifest', `${origin} cannot be read: ${messageOf(error)}. ${fix}.`);
    });
    const nameless = parsed.find(({ metadata }) => metadata.name === '');
    if (nameless)
      throw stall(
        'InvalidManifest',
        `${origin} has a ${nameless.kind} with no name, which could not be found again. Give it one.`,
      );
    objects.push(...parsed);
  }
  if (objects.length === 0 && !mayBeEmpty) {
    throw stall(
      'EmptySource',
      `${whole} has no object, so nothing is changed. Put some there, or remove the entry to remove them.`,
    );
  }
  return manifestOf(
    objects.map(({ status: _status, ...object }) => {
      const metadata = Object.entries(object.metadata).filter(([key]) => !SERVERS_OWN.includes(key));
      return { ...object, metadata: { ...Object.fromEntries(metadata), ...(namespace && { namespace }) } } as AnyObject;
    }),
  );
}

/** What was read from Secrets, and whatever the templates may have made of it. A Secret's own data is never shown. */
async function secretsOf(
  manifest: string,
  templates: readonly { text: string }[],
  read: string[] | undefined,
): Promise<string[] | undefined> {
  if (!read) return undefined;
  const open = (await parseManifest(manifest)).filter((object) => !isSecret(object));
  return [...read, ...textsMadeBy(templates, open.flatMap(textsInObject))];
}

function isLua({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[LUA_ANNOTATION] !== undefined;
}

async function scriptOutputOf({ origin, text, secret }: Template, data: object, readsSecret: boolean): Promise<string> {
  const outcome = await generateByScript(text, (data as Record<string, object | undefined>)[RESOURCES] ?? {});
  if ('text' in outcome) return outcome.text;
  const detail = outcome.detail && !secret && !readsSecret ? `: ${clip(outcome.detail.replace(/\s+/g, ' '), 300)}` : '';
  throw stall('InvalidTemplate', `the script in ${origin} gives no objects: ${outcome.fault}${detail}. Correct it.`);
}

/** Caches the result of `make`. A retryable failure is not cached. */
function shared<T extends object>(
  cache: LRUCache<string, Promise<T>>,
  key: string,
  make: () => Promise<T>,
): Promise<T> {
  const known = cache.get(key);
  if (known) return known;
  const making = make();
  cache.set(key, making);
  making.catch((error: unknown) => asFailure(error).remedy === 'retry' && cache.delete(key));
  return making;
}
