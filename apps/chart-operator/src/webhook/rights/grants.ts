import { type AnyObject, isRecord } from '@beachhead/core';
import { describeRight, EVERYTHING, type PolicyRule, type Rights } from './rights.ts';

export const RBAC = 'rbac.authorization.k8s.io';

export interface RoleName {
  kind: 'Role' | 'ClusterRole';
  name: string;
  namespace?: string;
}

/** A role as the cluster has it, and as the render has it. */
export type FindRole = (role: RoleName) => Promise<{ live?: AnyObject; rendered: AnyObject[] }>;

const PLURALS = { Role: 'roles', ClusterRole: 'clusterroles' };
const UNREADABLE = 'its rules are not lists of strings';

/** Why Kubernetes would not let the user write this object of the RBAC group, if it would not. */
export function grantProblem(object: AnyObject, rights: Rights, find: FindRole): Promise<string | undefined> {
  const { kind, metadata } = object;
  return kind === 'Role' || kind === 'ClusterRole'
    ? roleProblem({ kind, name: metadata.name, namespace: metadata.namespace }, object, rights, find)
    : bindingProblem(object, rights, find);
}

async function roleProblem(
  name: RoleName,
  role: AnyObject,
  rights: Rights,
  find: FindRole,
): Promise<string | undefined> {
  const { namespace } = name;
  const escalate = { verb: 'escalate', group: RBAC, resource: PLURALS[name.kind], namespace, name: name.name };
  if (await rights.has(escalate)) return undefined;
  const { live } = await find(name);
  // An aggregated role can gain any rule, so adding or removing an aggregation needs every right.
  const aggregated = aggregates(role) || aggregates(live);
  const rules = aggregated ? EVERYTHING : rulesOf(role);
  if (!rules) return UNREADABLE;
  const lacking = await rights.firstLacking(rules, namespace);
  const grant =
    lacking &&
    (aggregated
      ? 'aggregate roles without holding every right'
      : `grant "${describeRight(lacking)}" without holding it`);
  return grant && `cannot ${grant}, and cannot escalate ${escalate.resource}`;
}

async function bindingProblem(binding: AnyObject, rights: Rights, find: FindRole): Promise<string | undefined> {
  const { kind, name } = isRecord(binding.roleRef) ? binding.roleRef : {};
  if ((kind !== 'Role' && kind !== 'ClusterRole') || typeof name !== 'string' || !/^(?!\.\.?$)[^/%]+$/.test(name)) {
    return 'roleRef names no Role or ClusterRole';
  }
  const { namespace } = binding.metadata;
  if (kind === 'Role' && !namespace) return 'roleRef names a Role, where it needs a ClusterRole';
  if (await rights.has({ verb: 'bind', group: RBAC, resource: PLURALS[kind], namespace, name })) return undefined;
  const { live, rendered } = await find({ kind, name, namespace: kind === 'Role' ? namespace : undefined });
  const cannot = `cannot bind ${kind} ${name}`;
  if (!live && rendered.length === 0) return `${cannot}, which does not exist`;
  // The stored role counts even if the render has one: the binding may be applied where the role is not.
  const versions = [
    ...(live ? [rulesOf(live)] : []),
    ...rendered.map((role) => (aggregates(role) ? EVERYTHING : rulesOf(role))),
  ];
  for (const rules of versions) {
    if (!rules) return `${cannot}: ${UNREADABLE}`;
    const lacking = await rights.firstLacking(rules, namespace);
    if (lacking) return `${cannot} without holding "${describeRight(lacking)}"`;
  }
  return undefined;
}

function aggregates(role: AnyObject | undefined): boolean {
  return Boolean(role?.aggregationRule);
}

function rulesOf(role: AnyObject): PolicyRule[] | undefined {
  const rules = role.rules ?? [];
  const isList = (list: unknown): boolean => Array.isArray(list) && list.every((item) => typeof item === 'string');
  const isRule = (rule: unknown): boolean => isRecord(rule) && Object.values(rule).every((list) => isList(list ?? []));
  return Array.isArray(rules) && rules.every(isRule) ? (rules as PolicyRule[]) : undefined;
}
