import { type AnyObject, type Kind, type KubeObject, resourceNameOf, titleOf } from '@beachhead/core';
import { identityOf, isSameKind, kindsDefinedBy } from '@beachhead/objects';
import PQueue from 'p-queue';
import { outlivesChart } from '../../inventory/inventory.ts';
import { type FindRole, grantProblem, RBAC } from './grants.ts';
import { EVERYTHING, type Right, type Rights } from './rights.ts';

/** The cluster as the operator sees it. */
interface Cluster {
  discover(apiVersion: string, kind: string): Promise<Kind | undefined>;
  find(object: KubeObject): Promise<{ kind: Kind; live: AnyObject } | undefined>;
}

interface Change {
  objects: readonly AnyObject[];
  /** What the HelmChart has had so far. */
  earlier: readonly KubeObject[];
}

const AT_ONCE = 16;

// Kubernetes, or this webhook, authorizes these resources by their writer's rights, which would be the operator's.
const ACT_AS_THEIR_WRITER = new Set([
  'helmcharts.app.siji.io',
  'certificatesigningrequests.certificates.k8s.io',
  'clustertrustbundles.certificates.k8s.io',
  ...['validating', 'mutating'].flatMap((sort) =>
    ['policies', 'policybindings'].map((end) => `${sort}admission${end}.admissionregistration.k8s.io`),
  ),
]);

/** What stops the user from making the change by hand: at most one line for each object, in the render's order. */
export async function problemsOf({ objects, earlier }: Change, rights: Rights, cluster: Cluster): Promise<string[]> {
  if (!(await rights.firstLacking(EVERYTHING, undefined))) return [];
  const brought = objects.flatMap(kindsDefinedBy);
  const staying = new Set(objects.map(identityOf));
  const owned = new Set(earlier.map(identityOf));
  const findRole: FindRole = async ({ kind, ...metadata }) => {
    const role = { apiVersion: `${RBAC}/v1`, kind, metadata };
    const rendered = objects.filter((object) => identityOf(object) === identityOf(role));
    return { live: (await cluster.find(role))?.live, rendered };
  };

  async function ofWriting(object: AnyObject): Promise<string | undefined> {
    const served = await cluster.discover(object.apiVersion, object.kind);
    const kind = served ?? brought.find((each) => isSameKind(each, object));
    if (!kind) return `neither the cluster nor the chart defines this kind in ${object.apiVersion}`;
    if (kind.namespaced !== Boolean(object.metadata.namespace))
      return 'its namespace does not fit the scope of its kind';
    const resource = resourceNameOf(kind);
    const may = (verb: string): Promise<boolean> => rights.has(rightOver(object, kind, verb));
    if (!(await may('create'))) return `cannot create ${resource}`;
    if (ACT_AS_THEIR_WRITER.has(resource)) {
      return "cannot create it through a chart without holding every right, since it would carry the operator's";
    }
    if (await cluster.find(object)) {
      if (!(await may('patch')) && !(await may('update'))) return `it exists, and the user cannot patch ${resource}`;
      // An adopted object is deleted with the HelmChart. Kubernetes also requires `delete` to add an owner reference.
      if (!owned.has(identityOf(object)) && !outlivesChart(object) && !(await may('delete'))) {
        return `the chart would take it over, and the user cannot delete ${resource}`;
      }
    }
    return kind.group === RBAC ? grantProblem(object, rights, findRole) : undefined;
  }

  async function ofPruning(object: KubeObject): Promise<string | undefined> {
    const { kind, live } = (await cluster.find(object)) ?? {};
    if (!kind || !live || (outlivesChart(object) && outlivesChart(live))) return undefined;
    if (await rights.has(rightOver(object, kind, 'delete'))) return undefined;
    return `it leaves the chart, and the user cannot delete ${resourceNameOf(kind)}`;
  }

  const queue = new PQueue({ concurrency: AT_ONCE });
  const line = <T extends KubeObject>(
    object: T,
    check: (object: T) => Promise<string | undefined>,
  ): Promise<string[]> =>
    queue.add(() => check(object)).then((problem) => (problem ? [`${titleOf(object)}: ${problem}`] : []));
  const lines = [
    ...objects.map((object) => line(object, ofWriting)),
    ...earlier.filter((object) => !staying.has(identityOf(object))).map((object) => line(object, ofPruning)),
  ];
  return [...new Set((await Promise.all(lines).finally(() => queue.clear())).flat())];
}

function rightOver({ metadata }: KubeObject, { group, plural }: Kind, verb: string): Right {
  // A create is authorized without a name. A Namespace is authorized as if it were inside itself.
  const name = verb === 'create' ? undefined : metadata.name;
  const namespace = group === '' && plural === 'namespaces' ? name : metadata.namespace;
  return { verb, group, resource: plural, namespace, name };
}
