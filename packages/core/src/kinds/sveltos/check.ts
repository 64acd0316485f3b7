import { anyObject, anyObjects, choice, list, object, optional, string, unsupported } from '../../schema/field.ts';
import type { ValueOf } from '../../schema/field.ts';

const labelFilter = object('A test of one label.', {
  key: string('The label to test.'),
  operation: choice('How the label is compared with `value`.', ['Equal', 'Different', 'Has', 'DoesNotHave']),
  value: optional(string('The value for Equal and Different.')),
});

const rule = object('One rule.', {
  name: string('What messages call the rule.'),
  rule: string('A CEL expression over `resource` that gives a boolean.'),
});

const check = object('Lists objects of the cluster. Each must pass the script, and then the rules.', {
  name: string('What messages call the check.'),
  featureID: optional(
    choice('Whether it is about policyRefs, helmCharts or kustomizationRefs.', ['Resources', 'Helm', 'Kustomize']),
  ),
  group: optional(string('The API group of the objects; by default the core group.')),
  version: optional(string('Their API version, such as v1.')),
  kind: optional(string('Their kind. One that the cluster does not serve passes.')),
  namespace: optional(string('Their namespace; by default all.')),
  labelFilters: optional(list('Tests that their labels must all pass.', labelFilter)),
  script: optional(string('Lua that defines evaluate(), which reads `obj` and returns `healthy` and a `message`.')),
  evaluateCEL: optional(list('An object passes if any of these rules is true.', rule)),
  metricSource: unsupported(anyObject('A Prometheus server to ask.')),
  metricQueries: unsupported(anyObjects('Queries whose results the script reads.')),
  jobCheck: unsupported(anyObject('A Job whose success is the check.')),
});

export type Check = ValueOf<typeof check>;

const lists = {
  validateHealths: optional(
    list('Checks that must pass after deploying, and that are watched from then on. No object is a failure.', check),
  ),
  preDeployChecks: optional(list('Checks that must pass before an install or upgrade begins.', check)),
  preDeleteChecks: optional(list('Checks that must pass before a removal begins. No object is a pass.', check)),
  postDeleteChecks: optional(
    list('Checks that must pass before a removal counts as done. No object is a pass.', check),
  ),
};

export type CheckLists = Partial<Record<keyof typeof lists, Check[]>>;

/** The same on a profile and on a service. */
export const checkLists: typeof lists = lists;
export const CHECK_LISTS: readonly (keyof CheckLists)[] = Object.keys(lists) as (keyof CheckLists)[];
