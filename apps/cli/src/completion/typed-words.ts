import { homedir } from 'node:os';

const PART = /'([^']*)'?|"([^"]*)"?|\\(.)|([^'"\\]+)/gs;

/** The words that a script sends, each ended by a zero byte, without their quotes. It runs nothing. */
export function typedWords(input: string, env: NodeJS.ProcessEnv = process.env): string[] {
  // The path in --kubeconfig often begins with one of these.
  const expanded = (text: string): string =>
    text.replace(
      /\$(?:(\w+)|\{(\w+)\})/g,
      (whole, bare?: string, braced?: string) => env[bare ?? braced ?? ''] ?? whole,
    );
  return input
    .split('\0')
    .slice(0, -1)
    .map((word) =>
      word
        .replace(
          PART,
          (_, single?: string, double?: string, escaped?: string, bare?: string) =>
            single ?? escaped ?? expanded(double ?? bare ?? ''),
        )
        .replace(/^~(?=\/)/, () => homedir()),
    );
}
