import { freePort, LocalFleet, type LocalApp } from '@beachhead/local-fleet';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { eventually, SYSTEM_NAMESPACE, type LoopbackServer } from '../../harness/index.ts';
import { startServer } from '../../harness/servers/loopback-server.ts';
import { findProgram, ruleFile } from './programs.ts';

type Labels = Record<string, string>;

export interface Alert {
  status: 'firing' | 'resolved';
  labels: Labels;
  annotations: Record<'summary' | 'description' | 'reason' | 'command', string>;
}

export interface Series {
  metric: Labels;
  value?: [number, string];
}

/** Prometheus and Alertmanager on loopback, with the shipped rules and a webhook that keeps what it is sent. */
export class Prometheus {
  /** In the order in which they were delivered. */
  readonly alerts: Alert[] = [];
  readonly #started = Date.now();
  #url = '';
  #local?: LocalFleet;
  #receiver?: LoopbackServer;

  /** The apps get the labels that the PodMonitor would give them. They need not be running. */
  async start(apps: readonly LocalApp[]): Promise<void> {
    const programs = [findProgram('prometheus'), findProgram('prometheus-alertmanager', 'alertmanager')] as const;
    const local = (this.#local = await LocalFleet.create());
    const receiver = (this.#receiver = await startServer({}, (request, response) => {
      void json(request).then((body) => {
        this.alerts.push(...(body as { alerts: Alert[] }).alerts);
        response.end();
      });
    }));
    const [own, manager] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
    this.#url = `http://${own}`;
    const run = async (name: string, program: string, host: string, config: object, args: string[]): Promise<void> => {
      const path = join(local.directory, `${name}.json`);
      await writeFile(path, JSON.stringify(config));
      const isReady = async (): Promise<boolean> => (await fetch(`http://${host}/-/ready`)).ok;
      const usual = [`--config.file=${path}`, `--web.listen-address=${host}`];
      await local.addDaemon({ name, program, args: [...usual, ...args], isReady }).start();
    };

    // The real durations are tested by promtool, which needs no clock.
    const rules = join(local.directory, 'rules.yaml');
    await writeFile(rules, ruleFile().replace(/^( +(?:keep_firing_)?for): \w+$/gm, '$1: 1s'));
    const targets = apps.map(({ name, metricsUrl }) => ({
      targets: [new URL(metricsUrl).host],
      labels: { job: `beachhead-${name}`, namespace: SYSTEM_NAMESPACE },
    }));
    const scraping = {
      global: { scrape_interval: '1s', evaluation_interval: '1s' },
      rule_files: [rules],
      alerting: { alertmanagers: [{ static_configs: [{ targets: [manager] }] }] },
      scrape_configs: [{ job_name: 'beachhead', static_configs: targets }],
    };
    const routing = {
      route: { receiver: 'test', group_by: ['...'], group_wait: '0s', group_interval: '1s' },
      receivers: [{ name: 'test', webhook_configs: [{ url: receiver.url }] }],
    };
    await Promise.all([
      run('prometheus', programs[0], own, scraping, [
        `--storage.tsdb.path=${join(local.directory, 'series')}`,
        '--rules.alert.resend-delay=3s',
      ]),
      run('alertmanager', programs[1], manager, routing, [
        `--storage.path=${join(local.directory, 'silences')}`,
        '--cluster.listen-address=',
      ]),
    ]);
  }

  async close(): Promise<void> {
    await this.#local?.close();
    this.#receiver?.close();
  }

  query(query: string): Promise<Series[]> {
    return this.#ask('query', { query });
  }

  /** The series that a query has had at any time since `since`. */
  history(query: string, since = this.#started): Promise<Series[]> {
    return this.#ask('query_range', { query, start: `${since / 1000}`, end: `${Date.now() / 1000}`, step: '1' });
  }

  /** Waits for the webhook to be sent an alert with these labels. */
  delivered(alertname: string, labels: Labels, status: Alert['status'] = 'firing'): Promise<Alert> {
    const wanted = Object.entries({ alertname, ...labels });
    const fits = (alert: Alert): boolean =>
      alert.status === status && wanted.every(([name, value]) => alert.labels[name] === value);
    return eventually(() => {
      const alert = this.alerts.findLast(fits);
      if (alert) return alert;
      throw new Error(`no ${status} ${alertname} among ${JSON.stringify(this.alerts.map((one) => one.labels))}`);
    });
  }

  async #ask(path: string, parameters: Labels): Promise<Series[]> {
    const response = await fetch(`${this.#url}/api/v1/${path}`, {
      method: 'POST',
      body: new URLSearchParams(parameters),
    });
    const { data, error } = (await response.json()) as { data?: { result: Series[] }; error?: string };
    if (!data) throw new Error(`Prometheus refuses ${parameters.query}: ${error}`);
    return data.result;
  }
}
