import { K0RDENT_SYSTEM_NAMESPACE } from '@beachhead/profiles';
import type { Command } from 'commander';

export interface FileOptions {
  filename: string[];
  recursive?: boolean;
  helm: string;
  kustomize: string;
}

/** For a command that takes the controllers' steps itself, from manifests on this machine. */
export function withFileOptions(command: Command): Command {
  return command
    .requiredOption('-f, --filename <file...>', 'YAML or JSON files, folders of them, or - for standard input')
    .option('-R, --recursive', 'also read the folders within a folder')
    .option('--helm <path>', 'the Helm 4 program', 'helm')
    .option('--kustomize <path>', 'the Kustomize 5 program, for kustomizations and patches', 'kustomize')
    .option('--system-namespace <name>', "the controllers' system namespace", 'beachhead-system')
    .option('--k0rdent-namespace <name>', "the system namespace of k0rdent's kinds", K0RDENT_SYSTEM_NAMESPACE)
    .option('--default-repository <name>', "template-resolver's default HelmRepository", 'hmc-templates');
}
