import { Command } from 'commander';
import { caveatsOf, listingLines, listingOf, summaryOf } from '../bundle/bundle-listing.ts';
import { createBundle, type CreateOptions } from '../bundle/create-bundle.ts';
import { withBundle } from '../bundle/progress.ts';
import { pushCharts, type PushOptions } from '../bundle/push-charts.ts';
import { withFileOptions } from '../manifests/manifest-files.ts';
import { outputOption, print, type OutputOptions } from '../output.ts';
import { warn } from '../status/layout.ts';

const CA_HELP = 'PEM certificates to trust, besides the usual roots';

const CREATE_HELP = `
It needs no hub: only the files count. Logins come from the Secrets in the files, else from
helm and docker. The same files and charts give the same bytes. Images are listed, not copied.

Examples:
  beachhead bundle create -f fleet.yaml -o site.tar
  beachhead bundle create -R -f clusters/ -o site.tar --kube-version 1.33.0
  kubectl kustomize . | beachhead bundle create -f - -o site.tar`;

const LIST_HELP = `
Examples:
  beachhead bundle list site.tar                         Charts, sources and images
  beachhead bundle list site.tar -o json                 With digests, and images by chart
  beachhead bundle list site.tar --images > images.txt   One image on each line`;

const VERIFY_HELP = `
It exits 0 if every blob is there and has its digest. Otherwise it names those that are not,
and exits 1.

Examples:
  beachhead bundle verify site.tar`;

const PUSH_HELP = `
The bundle is verified first. What the registry has is not sent again, and if a tag there
holds another chart, nothing is pushed. Without --username, the login is helm's or docker's.

Examples:
  beachhead bundle push site.tar oci://registry.site.example/charts --ca-file ca.crt
  beachhead bundle push site.tar oci://localhost:5000/charts --plain-http
  beachhead bundle push site.tar oci://registry.site.example/charts --username robot --password-stdin < token`;

export function bundleCommand(): Command {
  const bundle = new Command('bundle').description(
    'carry charts and sources to a site that cannot reach their origins',
  );
  withFileOptions(bundle.command('create'))
    .description('collect the charts and sources that manifests need in one file, and list their images')
    .requiredOption('-o, --output <bundle>', 'the tar file to write')
    .option('-n, --namespace <name>', 'for objects that name none', 'default')
    .option('--ca-file <file>', CA_HELP)
    .option('--skip-unpackaged', 'leave out Git repositories and buckets, with their charts and manifests')
    .option('--kube-version <version>', "the site's Kubernetes version, for rendering; else helm's own")
    .option('--api-versions <version...>', 'more APIs that the site serves, for rendering')
    .addHelpText('after', CREATE_HELP)
    .action(create);
  bundle
    .command('list')
    .description("show a bundle's charts and sources, and the container images that they render")
    .argument('<bundle>', 'the tar file')
    .option('--images', 'print only the images')
    .addOption(outputOption())
    .addHelpText('after', LIST_HELP)
    .action(list);
  bundle
    .command('verify')
    .description('check that a bundle is whole')
    .argument('<bundle>', 'the tar file')
    .addHelpText('after', VERIFY_HELP)
    .action((path: string) =>
      withBundle(path, async (opened) => console.log(`${path} is sound: ${summaryOf(await listingOf(opened))}`)),
    );
  bundle
    .command('push')
    .description("copy a bundle's charts, sources and signatures to an OCI registry")
    .argument('<bundle>', 'the tar file')
    .argument('<url>', 'oci://HOST/PATH, below which each chart and source gets a repository')
    .option('--plain-http', 'speak HTTP, not HTTPS')
    .option('--ca-file <file>', CA_HELP)
    .option('--username <name>', 'log in as this user')
    .option('--password-stdin', "read that user's password from standard input")
    .option('--force', 'replace tags that hold something else')
    .addHelpText('after', PUSH_HELP)
    .action((path: string, url: string, options: PushOptions) =>
      withBundle(path, (opened) => pushCharts(opened, url, options)),
    );
  return bundle;
}

async function create(options: CreateOptions): Promise<void> {
  await createBundle(options);
  await withBundle(options.output, async (bundle) => {
    const listing = await listingOf(bundle);
    console.log([...listingLines(listing), '', `Wrote ${bundle.path}: ${summaryOf(listing)}`].join('\n'));
  });
}

function list(path: string, options: OutputOptions & { images?: boolean }): Promise<void> {
  return withBundle(path, async (bundle) => {
    const listing = await listingOf(bundle);
    if (options.images) print(options, listing.images, () => listing.images);
    else print(options, listing, () => listingLines(listing));
    warn(caveatsOf(listing));
  });
}
