import { ClusterSummary, pause, STATE_ANNOTATION, type KubeClient } from '@beachhead/core';
import type { Browser, Page } from 'playwright-core';
import { beachhead } from '../../harness/cli.ts';
import { launchBrowser, startDashboard, type RunningDashboard } from '../../harness/dashboard.ts';
import { NAMESPACE, namesFor } from '../hub/declarations.ts';
import { peakMemoryOf, secondsFor } from '../meters.ts';
import type { Rig } from '../rig.ts';
import { median } from '../rounds.ts';
import type { Figure, Part, Scenario } from '../scenario.ts';
import { buildFleet } from './large-fleet.ts';

const CLUSTERS = 1000;
const ADD_ONS = namesFor(20, 'add-on');
const CHANGES = 7;

/** Two rows a frame, for 300 frames. It gives the milliseconds between them. */
const SCROLL = `(async () => {
  const grid = document.querySelector('[role=grid]');
  grid.scrollIntoView();
  const gaps = [];
  for (let last = await new Promise(requestAnimationFrame); gaps.length < 300; ) {
    grid.scrollTop += 76;
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return gaps;
})()`;

export const dashboard: Scenario = {
  'one-declaration': partWith([ADD_ONS]),
  'twenty-declarations': partWith(ADD_ONS.map((addOn) => [addOn])),
};

function partWith(declarations: string[][]): Part {
  return async (rig, { scale }) => {
    const clusters = namesFor(Math.ceil(CLUSTERS * scale));
    const browser = await launchBrowser();
    try {
      await buildFleet(rig, clusters, declarations);
      return await measure(rig, browser, clusters);
    } finally {
      await browser.close();
    }
  };
}

async function measure({ hub }: Rig, browser: Browser, clusters: string[]): Promise<Figure[]> {
  const status = await secondsFor(() => beachhead(['status', '-A'], { hub }));
  const [page, second] = [await pageOf(browser), await pageOf(browser)];
  const began = performance.now();
  const server = await startDashboard(['--kubeconfig', hub.kubeconfigPath]);
  try {
    await openGrid(page, server, clusters.length);
    const cold = (performance.now() - began) / 1000;
    const warm = await secondsFor(() => openGrid(second, server, clusters.length));
    await second.close();
    const changes: number[] = [];
    for (const cluster of clusters.slice(-CHANGES)) changes.push(await timeChange(hub.client, page, cluster));
    const gaps = (await page.evaluate<number[]>(SCROLL)).sort((a, b) => a - b);
    return [
      { name: 'First grid, from starting the command', value: cold, unit: 's', atMost: 3 },
      { name: 'First grid, in another tab', value: warm, unit: 's', atMost: 3 },
      { name: 'beachhead status', value: status, unit: 's' },
      { name: 'First grid against beachhead status', value: cold / status, unit: '×' },
      { name: 'From a change to the screen', value: median(changes), unit: 's', atMost: 1 },
      { name: 'Median frame while scrolling', value: median(gaps), unit: 'ms' },
      {
        name: '95th percentile of those frames',
        value: gaps[Math.floor(gaps.length * 0.95)] ?? NaN,
        unit: 'ms',
        atMost: 34,
      },
      { name: 'Peak RSS of the server', value: await peakMemoryOf(server), unit: 'MB' },
    ];
  } finally {
    await Promise.all([page.close(), server.stop()]);
  }
}

function pageOf(browser: Browser): Promise<Page> {
  return browser.newPage({ viewport: { width: 1920, height: 1080 } });
}

async function openGrid(page: Page, { url }: RunningDashboard, clusters: number): Promise<void> {
  await page.goto(url, { waitUntil: 'commit' });
  await untilThere(page, `[aria-rowcount="${clusters + 1}"] [aria-colindex="${ADD_ONS.length + 1}"][data-tone=good]`);
}

/** Makes an add-on of a cluster degraded on the hub, as the deployer would, and then healthy again. */
async function timeChange(client: KubeClient, page: Page, cluster: string): Promise<number> {
  const labelSelector = `projectsveltos.io/cluster-name=${cluster}`;
  const [summary] = await client.list(ClusterSummary, { namespace: NAMESPACE, labelSelector });
  if (!summary) throw new Error(`${cluster} has no ClusterSummary`);
  const healthy = summary.metadata.annotations?.[STATE_ANNOTATION] ?? '';
  const state = JSON.parse(healthy) as { details: { releases: object[] } };
  Object.assign(state.details.releases[0] ?? {}, { health: 'Degraded', sickness: 'no Pod is ready' });
  const write = (text: string): Promise<unknown> =>
    client.patch(ClusterSummary, summary.metadata, { metadata: { annotations: { [STATE_ANNOTATION]: text } } });
  await pause(1000);
  const seconds = await secondsFor(() =>
    Promise.all([
      untilThere(page, `[role=gridcell][aria-label*="/${cluster}: Degraded"]`),
      write(JSON.stringify(state)),
    ]),
  );
  await write(healthy);
  await untilThere(page, '[role=grid]:not(:has([data-tone=bad]))');
  return seconds;
}

/** It looks at every frame, where a locator would back off. */
async function untilThere(page: Page, selector: string): Promise<void> {
  await page.evaluate(`(async () => {
    for (const end = Date.now() + 120000; !document.querySelector(${JSON.stringify(selector)}); ) {
      if (Date.now() > end) throw new Error('the page says: ' + document.body.innerText.slice(0, 500));
      await new Promise(requestAnimationFrame);
    }
  })()`);
}
