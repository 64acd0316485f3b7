import { ChartError, pushBundle, type Bundle, type Credentials } from '@beachhead/charts';
import { text } from 'node:stream/consumers';
import { warn } from '../status/layout.ts';
import { readCaFile } from './logins/ca-file.ts';
import { shownUrl, withFix } from './chart-origin.ts';
import { countText, sizeText, tell } from './progress.ts';
import { UserLogins } from './logins/user-logins.ts';

export interface PushOptions {
  plainHttp?: boolean;
  caFile?: string;
  username?: string;
  passwordStdin?: boolean;
  force?: boolean;
}

/** One blob may have to cross a slow link. */
const TIMEOUT = 600_000;
const VERBS = { pushed: 'Pushed', replaced: 'Replaced', present: 'Already there:' };

export async function pushCharts(bundle: Bundle, url: string, options: PushOptions): Promise<void> {
  const { plainHttp, force } = options;
  const target = shownUrl(url);
  if (!url.startsWith('oci://')) throw new Error(`${target} is not a registry's address. Write it as oci://HOST/PATH.`);
  const access = {
    url,
    plainHttp,
    force,
    timeout: TIMEOUT,
    ca: await readCaFile(options.caFile),
    credentials: await credentialsFor(bundle, url, options),
  };
  const total = bundle.charts.length;
  let [done, present] = [0, 0];
  try {
    for await (const { chart, outcome, uploaded } of pushBundle(bundle, access, new AbortController().signal)) {
      if (outcome === 'present') present++;
      const sent = uploaded > 0 ? ` (${sizeText(uploaded)})` : '';
      tell(`[${++done}/${total}] ${VERBS[outcome]} ${target}/${chart.name}:${chart.tag}${sent}`);
    }
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    const cause = withFix(error, { url, absent: [], plainHttpField: '--plain-http' });
    throw new Error(`cannot push to ${target}: ${cause}`, { cause: error });
  }
  console.log(
    `Pushed ${countText(total - present, 'chart')} to ${target}${present > 0 ? `; it had ${present} already` : ''}.`,
  );
}

async function credentialsFor(
  { charts }: Bundle,
  url: string,
  { username, passwordStdin = false }: PushOptions,
): Promise<Credentials | undefined> {
  if ((username !== undefined) !== passwordStdin)
    throw new Error('--username and --password-stdin go together. Give both.');
  if (username !== undefined) return { username, password: (await text(process.stdin)).replace(/\r?\n$/, '') };
  const names = charts.map(({ name }) => name);
  return new UserLogins((message) => warn([message])).credentialsBelow(url, names);
}
