import { type AnyObject, type KubeClient, Namespace } from '@beachhead/core';
import type { AppName } from '@beachhead/local-fleet';
import { Command, Option } from 'commander';
import { applyAndReport, printChange, printWarning } from '../changes.ts';
import { connectToHub, type HubOptions, withHubOptions } from '../hub-options.ts';
import {
  APPS_HELP,
  chosenApps,
  containerOf,
  crdsFor,
  DEFAULT_NAMESPACE,
  imageFor,
  isOpenShift,
  manifestsOf,
  withoutFixedIds,
} from '../install/app-manifests.ts';
import { applyKeepingEdits, planManifest, type AppManifest } from '../install/apply-manifest.ts';
import { carryOut, planCrds } from '../install/crd-plan.ts';
import { homeOf, upstreamControllerWarnings, runningImageOf, strandedKeysOf } from '../install/installed-apps.ts';
import { hasWebhook, removeWebhook, rivalWebhooksOf, UNGUARDED } from '../install/operator-webhook.ts';
import { exportedDeployment } from '../install/settings/deployment-plan.ts';
import { proxySecretWarnings, pruneProxySecret, writeProxySecret } from '../install/settings/proxy-secret.ts';
import {
  proxiesIn,
  settingsRequestOf,
  withSettingOptions,
  type SettingOptions,
} from '../install/settings/setting-options.ts';
import type { SettingsRequest } from '../install/settings/settings.ts';
import { outputOption, type OutputOptions, print } from '../output.ts';

interface InstallOptions extends HubOptions, OutputOptions, SettingOptions {
  image?: string;
  export?: boolean;
  withCrds?: boolean;
  replaceCrds?: boolean;
  webhook?: boolean;
}

const HELP = `
It also installs the CRDs that those apps need, and leaves alone any that another project
put there. Run it again to upgrade. What you have set, with these flags or with kubectl, stays
until you --reset it, and all else gets the new defaults. "npm run images" builds the images.

Examples:
  # Install the hub's apps
  beachhead install --image 'registry.example/beachhead-{app}:0.1.0'

  # Install one app, in a namespace of your choice
  beachhead install profile-deployer -n platform --image registry.example/deployer:0.1.0

  # Give the deployer more memory, and later its default again
  beachhead install profile-deployer --limits memory=4Gi
  beachhead install profile-deployer --reset resources

  # Use this shell's proxy. Its address and login are kept in Secrets
  beachhead install --proxy-from-env --proxy-bypass .corp.example

  # Add the registry that serves bundles at an air-gapped site
  beachhead install chart-registry --image registry.example/beachhead-chart-registry:0.1.0

  # On a cluster with no hub, install charts for users who may create what is in them
  beachhead install chart-operator --webhook --image registry.example/beachhead-chart-operator:0.1.0

  # Write the manifests for a GitOps repository
  beachhead install --export --with-crds > beachhead.yaml`;

export function installCommand(): Command {
  const namespaceHelp = `where the apps run; else where they already do, else ${DEFAULT_NAMESPACE}`;
  const command = withHubOptions(new Command('install'), { namespaceHelp })
    .description('install or upgrade the controllers on a hub')
    .argument('[app...]', APPS_HELP)
    .option('--image <name>', "the image, with {app} for the app's name; else the one that each app already runs")
    .addOption(new Option('--replace-crds', "replace HMC's old CRDs, keeping their objects").conflicts('export'))
    .option('--webhook', "turn on chart-operator's admission webhook; else it stays as it is")
    .option('--no-webhook', 'turn it off');
  return withSettingOptions(command)
    .option('--export', 'print the manifests, and do not contact the hub')
    .option('--with-crds', 'with --export, print the CRDs too')
    .addOption(outputOption())
    .addHelpText('after', HELP)
    .action((names: string[], options: InstallOptions) => {
      const apps = chosenApps(names);
      if (options.webhook !== undefined && !apps.includes('chart-operator')) {
        throw new Error('only chart-operator has a webhook. Name that app, or leave out the flag.');
      }
      return (options.export ? exportManifests : install)(apps, options);
    });
}

async function install(apps: AppName[], options: InstallOptions): Promise<void> {
  if (options.output || options.withCrds) throw new Error('--output and --with-crds go with --export. Add it.');
  const request = settingsRequestOf(options, process.env);
  const proxies = options.proxyFromEnv ? proxiesIn(process.env) : undefined;
  const { client } = await connectToHub(options);
  const namespace = await homeOf(client, options.namespace, apps);
  const operating = apps.includes('chart-operator');
  const webhook = options.webhook ?? (operating && (await hasWebhook(client, namespace)));
  const manifests = await manifestsFor(apps, namespace, { ...options, webhook }, (app) =>
    runningImageOf(client, app, namespace),
  );
  if (await isOpenShift(client)) for (const manifest of manifests) manifest.object = withoutFixedIds(manifest.object);
  const objects = manifests.map(({ object }) => object);
  const crdSteps = await planCrds(client, await crdsFor(objects), options);
  // Settings that one app cannot take must stop the run before another app is changed.
  const deployments = manifests.filter(({ object }) => object.kind === 'Deployment');
  await Promise.all(deployments.map((manifest) => planManifest(client, manifest, request)));
  const warnings = await upstreamControllerWarnings(client, apps);
  if (options.proxyFromSecret)
    warnings.push(...(await proxySecretWarnings(client, namespace, options.proxyFromSecret)));
  if (operating) warnings.push(...(await rivalWebhooksOf(client)), ...(await strandedKeysOf(client, namespace)));
  if (operating && !webhook) warnings.push(UNGUARDED);

  if (!(await client.get(Namespace, { name: namespace })))
    printChange(await applyAndReport(client, namespaceOf(namespace)));
  for (const change of await Promise.all(crdSteps.map((step) => carryOut(client, step)))) printChange(change);
  if (options.webhook === false) for (const change of await removeWebhook(client, namespace)) printChange(change);
  for (const manifest of manifests) warnings.push(...(await installManifest(client, manifest, request, proxies)));

  for (const warning of warnings) printWarning(warning);
  const unpublished = apps.filter((app) =>
    objects.some((object) => containerOf(app, object)?.image.startsWith('localhost/')),
  );
  if (options.image === undefined && unpublished.length > 0) {
    printWarning(
      `${unpublished.join(', ')} will start only if the nodes already hold the localhost/ images. See --image.`,
    );
  }
  console.log(
    `\nTo wait for the apps: kubectl rollout status deployment -n ${namespace} -l app.kubernetes.io/part-of=beachhead`,
  );
}

/** Applies one manifest, a Deployment together with its proxy's Secret, and returns warnings. */
async function installManifest(
  client: KubeClient,
  manifest: AppManifest,
  request: SettingsRequest,
  proxies: Record<string, string> | undefined,
): Promise<string[]> {
  const runs = manifest.object.kind === 'Deployment';
  const place = { app: manifest.app, namespace: manifest.object.metadata.namespace ?? '' };
  const settings = { ...request.settings };
  if (runs && proxies) {
    const secret = await writeProxySecret(client, place, proxies);
    printChange(secret);
    settings.proxy = { secret: secret.object.metadata.name, revision: secret.object.metadata.resourceVersion };
  }
  const { kept, warnings, ...change } = await applyKeepingEdits(client, manifest, { ...request, settings });
  printChange(change);
  if (kept.length > 0) console.log(`  kept your ${kept.join(', ')}`);
  if (runs) for (const pruned of await pruneProxySecret(client, place, change.object)) printChange(pruned);
  return warnings;
}

async function exportManifests(apps: AppName[], options: InstallOptions): Promise<void> {
  const namespace = options.namespace ?? DEFAULT_NAMESPACE;
  const request = settingsRequestOf(options, process.env);
  const manifests = (await manifestsFor(apps, namespace, options)).map(({ app, object }) =>
    object.kind === 'Deployment' ? exportedDeployment(app, object, request) : object,
  );
  const items = [namespaceOf(namespace), ...(options.withCrds ? await crdsFor(manifests) : []), ...manifests];
  if (!options.withCrds)
    printWarning("the CRDs are left out, so as not to overwrite another project's. See --with-crds.");
  if (options.output === 'json') return print(options, { apiVersion: 'v1', kind: 'List', items }, () => []);
  for (const item of items) {
    console.log('---');
    print({ output: 'yaml' }, item, () => []);
  }
}

async function manifestsFor(
  apps: AppName[],
  namespace: string,
  { image, webhook }: InstallOptions,
  currentImageOf?: (app: AppName) => Promise<string | undefined>,
): Promise<AppManifest[]> {
  const each = apps.map(async (app) => {
    const chosen = image === undefined ? await currentImageOf?.(app) : imageFor(app, image, apps);
    return (await manifestsOf(app, namespace, { webhook, image: chosen })).map((object) => ({ app, object }));
  });
  return (await Promise.all(each)).flat();
}

function namespaceOf(name: string): AnyObject {
  return { apiVersion: Namespace.apiVersion, kind: Namespace.kind, metadata: { name } };
}
