import {
  boolean,
  choice,
  integer,
  object,
  optional,
  string,
  stringMap,
  unsupported,
  type Field,
  type ValueOf,
} from '../../schema/field.ts';

const off = { default: false };
const on = { default: true };

const installOptions = object('Options for the first install of the release.', {
  createNamespace: optional(boolean("Create the release's namespace if it is missing.", on)),
  replace: optional(boolean('Reuse the name of an uninstalled release whose history was kept.', on)),
  disableHooks: optional(boolean('Run no install hooks.', off)),
  takeOwnership: optional(boolean('Adopt objects that exist already and belong to no release, or to another.', off)),
  recoverAfterConsecutiveFailures: optional(
    integer('After this many failed installs in a row, clear the failed release and start again.', { default: 5 }),
  ),
});

const upgradeOptions = object('Options for upgrades of the release.', {
  maxHistory: optional(integer('How many revisions to keep; 0 keeps all.', { default: 2 })),
  force: optional(boolean('Replace objects instead of patching them.', off)),
  recreate: unsupported(boolean("Restart the release's pods.", off)),
  resetValues: optional(boolean("Start from the chart's values, not from those of the last revision.", off)),
  reuseValues: optional(boolean("Lay the values over all those of the last revision, its chart's included.", off)),
  resetThenReuseValues: optional(boolean("Start from the chart's values, then the last revision's, then these.", off)),
  cleanupOnFail: optional(boolean('Delete the objects that a failed upgrade created.', off)),
  subNotes: optional(boolean('Render the notes of subcharts too.', off)),
  upgradeCRDs: optional(boolean("Apply the chart's crds/ folder on upgrade, which Helm itself never does.", off)),
  disableHooks: optional(boolean('Run no upgrade hooks.', off)),
  takeOwnership: optional(boolean('Adopt objects that exist already and belong to no release, or to another.', off)),
});

const uninstallOptions = object('Options for removing the release.', {
  keepHistory: optional(boolean("Keep the release's records.")),
  deletionPropagation: optional(
    choice('What happens to the dependants of deleted objects.', ['orphan', 'foreground', 'background']),
  ),
  disableHooks: optional(boolean('Run no delete hooks.', off)),
});

const settings = {
  waitForJobs: optional(boolean('With `wait`, also wait for Jobs to complete.', off)),
  atomic: optional(boolean('Undo an install or upgrade that fails. Implies `wait`.', off)),
  timeout: optional(string('How long hooks and waiting may take, as a duration; 5m by default.')),
  skipCRDs: optional(boolean("Leave out the chart's crds/ folder.", off)),
  skipSchemaValidation: optional(boolean("Do not check the values against the chart's values.schema.json.", off)),
  disableHooks: optional(boolean('Run no hooks at all.', off)),
  disableOpenAPIValidation: optional(
    boolean('Leave the checking of rendered objects to the API server, as Beachhead always does.', off),
  ),
  dependencyUpdate: optional(boolean('Changes nothing: a chart always comes with its dependencies.', off)),
  enableClientCache: optional(boolean('Reuse what was pulled from the registry, as Beachhead always does.', off)),
  passCredentialsAll: optional(boolean("Send the repository's credentials to every host that its index names.")),
  runTests: optional(boolean("Run the chart's tests after each install and upgrade.", off)),
  labels: optional(stringMap("Labels for the release's records.")),
  description: optional(string('The text that `helm history` shows for the revision.')),
  postRenderStrategy: optional(choice('How hooks are passed through patches.', ['combined', 'separate', 'nohooks'])),
  installOptions: optional(installOptions),
  upgradeOptions: optional(upgradeOptions),
  uninstallOptions: optional(uninstallOptions),
};

const WAIT = 'Count the release as deployed only once its workloads are ready.';
const options = object('How Helm is run.', { wait: optional(boolean(WAIT, off)), ...settings });

export type HelmOptions = ValueOf<typeof options>;
export const helmOptions: Field<HelmOptions> = options;
/** A service, unlike a profile's entry, waits unless told not to. */
export const serviceOptions: Field<HelmOptions> = object('How Helm is run.', {
  wait: optional(boolean(WAIT, on)),
  ...settings,
});
