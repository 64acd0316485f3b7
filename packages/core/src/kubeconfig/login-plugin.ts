import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { codeOf } from '../api/failure.ts';
import type { Logger } from '../logging/logger.ts';
import { type Endpoint, KubeconfigError } from './connection.ts';
import { asName, asText, asTexts, parseMapping, sectionOf, sectionsOf, type KubeconfigSection } from './document.ts';

type Route = Omit<Endpoint, 'headers'>;

interface Login {
  token?: string;
  cert?: string;
  key?: string;
}

const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';
const LONGEST_UNATTENDED = 60_000;

let unattended: Logger | undefined;

/** For a program with no user present: plugins get no terminal and a time limit, and their stderr is logged. */
export function runLoginPluginsUnattended(log: Logger): void {
  unattended = log;
}

/** The program of a kubeconfig's `user.exec`. It runs again when its credentials expire or are refused. */
export class LoginPlugin {
  readonly #exec: KubeconfigSection;
  readonly #cluster: KubeconfigSection;
  #current?: Promise<Login>;
  /** Undefined while the plugin runs. */
  #expires?: number;

  constructor(exec: KubeconfigSection, cluster: KubeconfigSection) {
    this.#exec = exec;
    this.#cluster = cluster;
  }

  login(route: Route): Promise<Login> {
    if (!this.#current || (this.#expires ?? Infinity) <= Date.now()) {
      this.#expires = undefined;
      this.#current = this.#run(route);
      this.#current.catch(() => (this.#current = undefined));
    }
    return this.#current;
  }

  forget(): void {
    if (this.#expires !== undefined) this.#current = undefined;
  }

  async #run(route: Route): Promise<Login> {
    const status = sectionOf(parseMapping(await this.#output(route))?.status);
    const login = { token: asText(status.token), cert: asText(status.clientCertificateData) };
    const key = asText(status.clientKeyData);
    if (!login.token && !(login.cert && key)) throw this.#fault('printed no ExecCredential with a token or a key pair');
    this.#expires = Date.parse(asName(status.expirationTimestamp)) || Infinity;
    return { ...login, key };
  }

  async #output(route: Route): Promise<string> {
    const { apiVersion, command, args, env, interactiveMode, provideClusterInfo, installHint } = this.#exec;
    if (!asText(command)) throw new KubeconfigError('user.exec in the kubeconfig has no command. Add one');
    const interactive = interactiveMode !== 'Never' && !unattended && isatty(0);
    if (interactiveMode === 'Always' && !interactive) throw this.#fault('needs a terminal (interactiveMode: Always)');
    const spec = { ...(provideClusterInfo === true && { cluster: this.#clusterInfo(route) }), interactive };
    const child = spawn(asName(command), asTexts(args), {
      env: {
        ...process.env,
        ...Object.fromEntries(sectionsOf(env).map(({ name, value }) => [asName(name), asName(value)])),
        KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
      },
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', unattended ? 'pipe' : 'inherit'],
      signal: unattended && AbortSignal.timeout(LONGEST_UNATTENDED),
      killSignal: 'SIGKILL',
    });
    child.stderr?.on('data', (chunk) => unattended?.warn('A login plugin wrote', { command, text: String(chunk) }));

    const [output = ''] = await Promise.all([child.stdout ? text(child.stdout) : '', once(child, 'close')]).catch(
      (error: unknown) => {
        if (codeOf(error) === 'ABORT_ERR') throw this.#fault(`did not end within ${LONGEST_UNATTENDED / 1000}s`);
        const hint = asName(installHint)
          .replace(/\p{Cc}+/gu, ' ')
          .trim();
        throw this.#fault(`cannot be run (${codeOf(error)})`, hint || 'Install it, or correct user.exec.command');
      },
    );
    if (child.exitCode !== 0) throw this.#fault(`ended with ${child.signalCode ?? `exit code ${child.exitCode}`}`);
    return output;
  }

  #clusterInfo({ server, serverName, insecure, ca, proxyUrl }: Route): KubeconfigSection {
    return {
      server,
      'tls-server-name': serverName,
      'insecure-skip-tls-verify': insecure || undefined,
      'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
      'proxy-url': proxyUrl,
      config: sectionsOf(this.#cluster.extensions).find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
    };
  }

  #fault(cause: string, fix = 'Try it with kubectl, which runs it the same way'): KubeconfigError {
    return new KubeconfigError(`the login plugin ${asName(this.#exec.command)} ${cause}. ${fix}`);
  }
}
