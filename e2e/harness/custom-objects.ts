import { CustomResourceDefinition, kindAt, type AnyObject, type Kind, type KubeClient } from '@beachhead/core';

const GROUPS = /(\.mirantis\.com|toolkit\.fluxcd\.io|projectsveltos\.io|cluster\.x-k8s\.io|siji\.io|beachhead\.dev)$/;

/** Every object on a cluster of the API groups that Beachhead reads or writes. */
export async function customObjects(client: KubeClient): Promise<{ kind: Kind<AnyObject>; object: AnyObject }[]> {
  const crds = (await client.list(CustomResourceDefinition)).filter(({ spec }) => GROUPS.test(spec.group));
  const lists = crds.map(async ({ spec }) => {
    const apiVersion = `${spec.group}/${spec.versions.find(({ storage }) => storage)?.name}`;
    const { kind: name, plural } = spec.names;
    const kind = kindAt<AnyObject>({ apiVersion, kind: name, plural, namespaced: spec.scope === 'Namespaced' });
    return (await client.list(kind)).map((object) => ({ kind, object }));
  });
  return (await Promise.all(lists)).flat();
}
