import type { Kind } from '../api/kind.ts';
import type { AnyObject, KubeObject, ObjectName } from '../api/object.ts';
import type { Connection } from '../kubeconfig/connection.ts';
import { connectionOf } from '../kubeconfig/context-connection.ts';
import { currentContextOf } from '../kubeconfig/restrict.ts';
import { ApiError, isApiError, type StatusBody } from './api-error.ts';
import { Discovery, groupPath } from './discovery.ts';
import { type ApiRequest, type CallOptions, type ClientOptions, Requester, type Tagged } from './requester.ts';

export interface ListOptions extends CallOptions {
  /** All namespaces when left out. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** Objects come with `metadata` and nothing else. */
  metadataOnly?: boolean;
  /** Objects per request [500]. */
  pageSize?: number;
  /** The server may answer from its cache, which is several times quicker, may lag, and comes in one page. */
  cached?: boolean;
}

export interface WriteOptions extends CallOptions {
  /** Such as `status`. */
  subresource?: string;
  fieldManager?: string;
  /** What the server does with a field that the schema lacks [Warn]. */
  fieldValidation?: 'Strict' | 'Warn' | 'Ignore';
  dryRun?: boolean;
  /** The reply has `metadata` and nothing else. */
  metadataOnly?: boolean;
}

export interface DeleteOptions extends CallOptions {
  /** Fails with a 409 if the object of that name is another one. */
  uid?: string;
  propagation?: 'Background' | 'Foreground' | 'Orphan';
}

export interface Page<T> {
  items: T[];
  resourceVersion: string;
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  strategic: 'application/strategic-merge-patch+json',
};

/** Speaks raw JSON to one API server, so that no field is dropped or converted on the way. */
export class KubeClient {
  readonly server: string;
  readonly namespace: string | undefined;
  readonly fieldManager: string;
  readonly #requester: Requester;
  readonly #discovery: Discovery;

  constructor(connection: Connection, options: ClientOptions = {}) {
    this.server = connection.server;
    this.namespace = connection.namespace;
    this.fieldManager = options.fieldManager ?? 'beachhead';
    this.#requester = new Requester(connection, options);
    this.#discovery = new Discovery(this.#requester);
  }

  /** Pass a kubeconfig from a Secret through `restrictKubeconfig` first. */
  static fromKubeconfig(text: string, options?: ClientOptions): KubeClient {
    return new KubeClient(connectionOf(currentContextOf(text)), options);
  }

  /** Undefined when there is no such object. */
  async get<T extends KubeObject>(kind: Kind<T>, name: ObjectName, options?: CallOptions): Promise<T | undefined> {
    try {
      return withSpec(kind, await this.request<T>({ ...options, path: objectPath(kind, name) }));
    } catch (error) {
      if (isApiError(error, 404)) return undefined;
      throw error;
    }
  }

  async list<T extends KubeObject>(kind: Kind<T>, options?: ListOptions): Promise<T[]> {
    const pages: T[][] = [];
    for await (const { items } of this.pages(kind, options)) pages.push(items);
    return pages.flat();
  }

  /** The pages of one consistent list. */
  async *pages<T extends KubeObject>(kind: Kind<T>, options: ListOptions = {}): AsyncGenerator<Page<T>> {
    let token: string | undefined;
    do {
      const query = {
        limit: options.pageSize ?? 500,
        continue: token,
        resourceVersion: options.cached && !token ? '0' : undefined,
      };
      const { items, metadata } = await this.request<{
        items: T[] | null;
        metadata: { resourceVersion: string; continue?: string };
      }>(listRequest(kind, options, 'PartialObjectMetadataList', query));
      token = metadata.continue;
      const whole = (items ?? []).map((item) => typed(kind, withSpec(kind, item)));
      yield { items: whole, resourceVersion: metadata.resourceVersion };
    } while (token);
  }

  /** Ends when the server closes the watch, as it is asked to within ten minutes. Most callers want an Informer. */
  async *watch<T extends KubeObject>(
    kind: Kind<T>,
    options: ListOptions & { resourceVersion?: string } = {},
  ): AsyncGenerator<WatchEvent<T>> {
    const request = listRequest(kind, options, 'PartialObjectMetadata', {
      watch: true,
      allowWatchBookmarks: true,
      resourceVersion: options.resourceVersion,
      timeoutSeconds: 300 + Math.floor(Math.random() * 300),
    });
    // A live server sends a bookmark every minute.
    const events = this.#requester.lines<WatchEvent<T> | { type: 'ERROR'; object: StatusBody }>({
      ...request,
      timeout: options.timeout ?? 90_000,
    });
    for await (const event of events) {
      if (event.type === 'ERROR') throw new ApiError(event.object.code ?? 500, event.object);
      yield { type: event.type, object: typed(kind, withSpec(kind, event.object)) };
    }
  }

  create<T extends KubeObject>(kind: Kind<T>, object: T, options?: WriteOptions): Promise<T> {
    return this.#write(kind, 'POST', collectionPath(kind, object.metadata.namespace), typed(kind, object), options);
  }

  /** Fails with a 409 if the object's `resourceVersion` is out of date. */
  replace<T extends KubeObject>(kind: Kind<T>, object: T, options?: WriteOptions): Promise<T> {
    return this.#write(kind, 'PUT', objectPath(kind, object.metadata), typed(kind, object), options);
  }

  /** Server-side apply, forced unless `force` is false. */
  apply<T extends KubeObject>(kind: Kind<T>, object: T, options?: WriteOptions & { force?: boolean }): Promise<T> {
    const how = { contentType: 'application/apply-patch+yaml', force: options?.force ?? true };
    return this.#write(kind, 'PATCH', objectPath(kind, object.metadata), typed(kind, object), { ...options, ...how });
  }

  /** A JSON merge patch, unless `type` names another sort. */
  patch<T extends KubeObject>(
    kind: Kind<T>,
    name: ObjectName,
    patch: object,
    options?: WriteOptions & { type?: keyof typeof PATCH_TYPES },
  ): Promise<T> {
    const contentType = PATCH_TYPES[options?.type ?? 'merge'];
    return this.#write(kind, 'PATCH', objectPath(kind, name), patch, { ...options, contentType });
  }

  /** Whether there was such an object. Finalizers may keep it for a while yet. */
  async delete(kind: Kind, name: ObjectName, options: DeleteOptions = {}): Promise<boolean> {
    const { uid, propagation = 'Background', ...call } = options;
    const body = { propagationPolicy: propagation, preconditions: uid ? { uid } : undefined };
    try {
      await this.request({ ...call, method: 'DELETE', path: objectPath(kind, name), body });
      return true;
    } catch (error) {
      if (isApiError(error, 404)) return false;
      throw error;
    }
  }

  /** The Kind for a manifest's `apiVersion` and `kind`, if the server has it. */
  discover(apiVersion: string, kind: string, options?: CallOptions): Promise<Kind<AnyObject> | undefined> {
    return this.#discovery.find(apiVersion, kind, options);
  }

  /** The kind in its own version if that is served, else in another, else undefined. */
  locate<T extends KubeObject>(kind: Kind<T>, options?: CallOptions): Promise<Kind<T> | undefined> {
    return this.#discovery.locate(kind, options);
  }

  /** Any other call that answers in JSON, such as `/version`. */
  request<T>(request: ApiRequest): Promise<T> {
    return this.#requester.json<T>(request);
  }

  /** A GET that gives undefined if the document still has that ETag. */
  revalidate<T>(request: ApiRequest, etag?: string): Promise<Tagged<T> | undefined> {
    return this.#requester.revalidate<T>(request, etag);
  }

  /** Ends every connection, watches included. */
  close(): void {
    this.#requester.close();
  }

  async #write<T extends KubeObject>(
    kind: Kind<T>,
    method: string,
    path: string,
    body: unknown,
    options: WriteOptions & { contentType?: string; force?: boolean } = {},
  ): Promise<T> {
    const {
      subresource,
      fieldManager = this.fieldManager,
      fieldValidation,
      dryRun,
      force,
      metadataOnly,
      ...call
    } = options;
    const query = { fieldManager, fieldValidation, force, dryRun: dryRun ? 'All' : undefined };
    const accept = metadataOnly ? acceptOnly('PartialObjectMetadata') : undefined;
    const target = subresource ? `${path}/${subresource}` : path;
    return withSpec(kind, await this.request<T>({ ...call, method, path: target, query, body, accept }));
  }
}

// Items of a built-in list, and metadata-only objects, do not say what they are.
function typed<T extends KubeObject>({ apiVersion, kind }: Kind<T>, object: T): T {
  return object.apiVersion === apiVersion && object.kind === kind ? object : { ...object, apiVersion, kind };
}

// Adds `emptySpec` to an object with no spec. A metadata-only reply has another `kind`, and so is left alone.
function withSpec<T extends KubeObject>({ kind, emptySpec }: Kind<T>, object: T): T {
  return emptySpec && object.kind === kind && !('spec' in object) ? { ...object, spec: emptySpec } : object;
}

function listRequest(kind: Kind, options: ListOptions, partial: string, query: ApiRequest['query']): ApiRequest {
  const { namespace, labelSelector, fieldSelector, metadataOnly, signal, timeout } = options;
  return {
    path: collectionPath(kind, namespace),
    query: { labelSelector, fieldSelector, ...query },
    accept: metadataOnly ? acceptOnly(partial) : undefined,
    signal,
    timeout,
  };
}

function acceptOnly(partial: string): string {
  return `application/json;as=${partial};g=meta.k8s.io;v=v1`;
}

export function collectionPath(kind: Kind, namespace: string | undefined): string {
  const scope = kind.namespaced && namespace ? `/namespaces/${segment(namespace)}` : '';
  return `${groupPath(kind.apiVersion)}${scope}/${kind.plural}`;
}

export function objectPath(kind: Kind, { namespace, name }: ObjectName): string {
  return `${collectionPath(kind, namespace)}/${segment(name)}`;
}

// Names come from users' references, and one such as "../other/secrets/x" must not reach another object.
function segment(name: string): string {
  if (['', '.', '..'].includes(name) || /[/%]/.test(name)) {
    throw new ApiError(400, { reason: 'BadRequest', message: `"${name}" is not a valid Kubernetes name` });
  }
  return encodeURIComponent(name);
}
