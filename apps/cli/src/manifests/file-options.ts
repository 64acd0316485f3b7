import { DEFAULT_SETTINGS } from '@beachhead/fleet';
import type { Command } from 'commander';

export interface FileOptions {
  filename: string[];
  recursive?: boolean;
  helm: string;
  kustomize: string;
}

/** For a command that takes the controllers' steps itself, from manifests on this machine. `hub` says that it has one. */
export function withFileOptions(command: Command, { hub = false } = {}): Command {
  command
    .requiredOption('-f, --filename <file...>', 'YAML or JSON files, folders of them, or - for standard input')
    .option('-R, --recursive', 'also read the folders within a folder')
    .option('--helm <path>', 'the Helm 4 program', 'helm')
    .option('--kustomize <path>', 'the Kustomize 5 program, for kustomizations and patches', 'kustomize');
  const settings = [
    ['--system-namespace', "the controllers' system namespace", DEFAULT_SETTINGS.systemNamespace],
    ['--k0rdent-namespace', "the system namespace of k0rdent's kinds", DEFAULT_SETTINGS.k0rdentNamespace],
    ['--default-repository', "template-resolver's default HelmRepository", DEFAULT_SETTINGS.defaultRepository],
  ] as const;
  for (const [flag, help, preset] of settings) {
    if (hub) command.option(`${flag} <name>`, `${help}; else the one that the hub has on record`);
    else command.option(`${flag} <name>`, help, preset);
  }
  return command;
}
