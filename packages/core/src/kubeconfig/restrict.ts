import { KubeconfigError } from './connection.ts';
import {
  contextNamed,
  minifiedKubeconfigOf,
  parseKubeconfig,
  type Context,
  type KubeconfigSection,
} from './document.ts';

const INLINE_FIELDS = {
  cluster: ['server', 'certificate-authority-data', 'insecure-skip-tls-verify', 'tls-server-name', 'proxy-url'],
  user: ['token', 'client-certificate-data', 'client-key-data'],
};
/** Limits a kubeconfig's lines and list items, as it is parsed on the main thread. A thousand clusters need fewer. */
const MOST_ENTRIES = 20_000;
const WITHOUT_EFFECT = ['extensions', 'disable-compression'];

/** The current context of a kubeconfig from a Secret, which need not name its context if it has only one. */
export function currentContextOf(text: string): Context {
  if (text.split(/[\n,[{]|- /, MOST_ENTRIES + 1).length > MOST_ENTRIES) {
    throw new KubeconfigError(`the kubeconfig has more than ${MOST_ENTRIES} lines and list items`);
  }
  if (!text.trim()) throw new KubeconfigError('the kubeconfig is empty');
  const document = parseKubeconfig(text);
  const [first, second] = document.contexts.keys();
  return contextNamed(document, document.currentContext ?? (second === undefined ? first : undefined));
}

/**
 * Makes a kubeconfig from a Secret safe to use and to hand to helm. The result is written afresh from the current
 * context alone, so no other parser can find in it something that this one overlooked.
 */
export function restrictKubeconfig(text: string, options: { allowUnsafe?: boolean } = {}): string {
  const context = currentContextOf(text);
  const kept = { cluster: effectiveFieldsOf(context.cluster), user: effectiveFieldsOf(context.user) };
  // Most of these run a program or read a file.
  const outside = (['cluster', 'user'] as const).flatMap((section) =>
    Object.keys(kept[section])
      .filter((field) => !INLINE_FIELDS[section].includes(field))
      .map((field) => `${section}.${field}`),
  );
  if (outside.length > 0 && !options.allowUnsafe) {
    throw new KubeconfigError(
      `the kubeconfig sets ${outside.join(' and ')}, but may hold only a server, inline certificates and a token`,
    );
  }
  return minifiedKubeconfigOf(kept);
}

function effectiveFieldsOf(section: KubeconfigSection): KubeconfigSection {
  return Object.fromEntries(
    Object.entries(section).filter(([field, value]) => value && !WITHOUT_EFFECT.includes(field)),
  );
}
