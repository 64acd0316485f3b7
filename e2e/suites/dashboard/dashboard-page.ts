import { afterAll, beforeAll, expect } from '@jest/globals';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { launchBrowser, startDashboard, type RunningDashboard } from '../../harness/dashboard.ts';
import { eventually } from '../../harness/index.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

interface Violation {
  id: string;
  nodes: { html: string; failureSummary: string }[];
}

/** Call it once, at the top of a suite. It ends the browser and every dashboard. */
export function useBrowser() {
  const folder = mkdtempSync(join(tmpdir(), 'dashboard-'));
  const running: RunningDashboard[] = [];
  let browser: Browser | undefined;
  let count = 0;
  beforeAll(async () => void (browser = await launchBrowser()));
  afterAll(async () => {
    await Promise.all([browser?.close(), ...running.map((one) => one.stop())]);
    rmSync(folder, { recursive: true });
  });

  async function serve(kubeconfig: string, args: string[] = [], program?: string): Promise<RunningDashboard> {
    const path = join(folder, `kubeconfig-${++count}`);
    writeFileSync(path, kubeconfig);
    const dashboard = await startDashboard(['--kubeconfig', path, ...args], program);
    running.push(dashboard);
    return dashboard;
  }

  async function open(dashboard: RunningDashboard, options: BrowserContextOptions = {}): Promise<DashboardPage> {
    if (!browser) throw new Error('the browser can be used only inside a test');
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: 'reduce', ...options });
    page.setDefaultTimeout(45_000);
    const visit = new DashboardPage(page, dashboard);
    await page.goto(dashboard.url);
    return visit;
  }

  return { serve, open };
}

/** One page of a dashboard, with all that it was sent. */
export class DashboardPage {
  readonly page: Page;
  readonly dashboard: RunningDashboard;
  readonly #bodies: Promise<string>[] = [];
  readonly #mishaps: string[] = [];

  constructor(page: Page, dashboard: RunningDashboard) {
    this.page = page;
    this.dashboard = dashboard;
    page.on('response', (response) => this.#bodies.push(response.text().catch(() => '')));
    page.on('pageerror', (error) => this.#mishaps.push(error.message));
    page.on('console', (line) => /Content Security Policy/.test(line.text()) && this.#mishaps.push(line.text()));
    page.on('request', (request) => {
      if (!request.url().startsWith(`${dashboard.origin}/`)) this.#mishaps.push(`it loaded ${request.url()}`);
    });
  }

  get drawer(): Locator {
    return this.page.getByRole('dialog').first();
  }

  get attention(): Locator {
    return this.page.getByRole('region', { name: 'What needs a person' });
  }

  /** Waits for a cell whose name, such as `web on team/dev: Ready, runs 1.0.0`, begins so. */
  async cell(name: string): Promise<Locator> {
    const cell = this.page.getByRole('gridcell', { name });
    await cell.waitFor();
    return cell;
  }

  async shows(text: string | RegExp, within: Locator = this.page.locator('body')): Promise<void> {
    await eventually(async () => expect((await within.innerText()).replace(/\s+/g, ' ')).toMatch(text));
  }

  /** Presses a button, and returns its confirmation once that lists what it would touch. */
  async ask(button: string, within: Locator | Page = this.page): Promise<Locator> {
    await within.getByRole('button', { name: button }).first().click();
    const dialog = this.page.getByRole('dialog', { name: /\?$/ });
    await dialog.waitFor();
    return dialog;
  }

  /** Returns what the dashboard says will happen. */
  async confirm(dialog: Locator, button: string): Promise<string> {
    await dialog.getByRole('button', { name: button, exact: true }).click();
    await dialog.getByRole('button', { name: 'Done' }).waitFor();
    const said = await dialog.getByRole('status').innerText();
    await dialog.getByRole('button', { name: 'Done' }).click();
    return said;
  }

  /** Holds the screen as it is to WCAG's A and AA, and keeps a picture of it in BEACHHEAD_SCREENSHOTS if that is set. */
  async inspect(name: string): Promise<void> {
    const folder = process.env.BEACHHEAD_SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: join(folder, `${name}.png`) });
    if (!(await this.page.evaluate('"axe" in window'))) await this.page.evaluate(AXE);
    const run =
      "axe.run({ runOnly: ['wcag2a', 'wcag2aa'], resultTypes: ['violations'] }).then((all) => all.violations)";
    const violations = await this.page.evaluate<Violation[]>(run);
    const faults = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id} ${node.html} ${node.failureSummary}`),
    );
    const overflow = await this.page.evaluate('document.documentElement.scrollWidth - innerWidth > 0');
    expect({ name, faults, overflow, mishaps: this.#mishaps }).toEqual({
      name,
      faults: [],
      overflow: false,
      mishaps: [],
    });
  }

  async received(): Promise<string> {
    return (await Promise.all(this.#bodies)).join('\n');
  }

  /** As the page would, but without asking anyone. */
  async post(route: string, body: object): Promise<{ status: number; seal?: string; error?: string }> {
    const { origin, token } = this.dashboard;
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${origin}/api/${route}`, { method: 'POST', headers, body: JSON.stringify(body) });
    return { status: response.status, ...((await response.json()) as object) };
  }
}
