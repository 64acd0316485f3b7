import { ChartError, pushBundle, type Bundle, type Credentials } from '@beachhead/charts';
import { shownUrl } from '@beachhead/fleet';
import { text } from 'node:stream/consumers';
import { warn } from '../status/layout.ts';
import { withFix } from './chart-origin.ts';
import { contentsText, sizeText, tell } from './progress.ts';
import { readCaFile, UserLogins } from './user-logins.ts';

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

interface Pushed {
  outcome: keyof typeof VERBS;
  uploaded: number;
}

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
  const total = bundle.charts.length + bundle.sources.length;
  const sent = { charts: 0, sources: 0 };
  let done = 0;
  const report = (part: keyof typeof sent, { name, tag }: { name: string; tag: string }, pushed: Pushed): void => {
    if (pushed.outcome !== 'present') sent[part]++;
    const size = pushed.uploaded > 0 ? ` (${sizeText(pushed.uploaded)})` : '';
    tell(`[${++done}/${total}] ${VERBS[pushed.outcome]} ${target}/${name}:${tag}${size}`);
  };
  try {
    const pushing = pushBundle(
      bundle,
      { ...access, onSource: (pushed) => report('sources', pushed.source, pushed) },
      new AbortController().signal,
    );
    for await (const pushed of pushing) report('charts', pushed.chart, pushed);
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    const cause = withFix(error, { url, absent: [], plainHttpField: '--plain-http' });
    throw new Error(`cannot push to ${target}: ${cause}`, { cause: error });
  }
  const present = total - sent.charts - sent.sources;
  console.log(
    `Pushed ${contentsText(sent.charts, sent.sources)} to ${target}${present > 0 ? `; it had ${present} already` : ''}.`,
  );
}

async function credentialsFor(
  { repositories }: Bundle,
  url: string,
  { username, passwordStdin = false }: PushOptions,
): Promise<Credentials | undefined> {
  if ((username !== undefined) !== passwordStdin)
    throw new Error('--username and --password-stdin go together. Give both.');
  if (username !== undefined) return { username, password: (await text(process.stdin)).replace(/\r?\n$/, '') };
  return new UserLogins((message) => warn([message])).credentialsBelow(url, [...repositories.keys()]);
}
