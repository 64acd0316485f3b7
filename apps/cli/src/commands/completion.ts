import { Argument, Command, Option } from 'commander';
import { text } from 'node:stream/consumers';
import { completionsFor, typedWords } from '../completion/candidates.ts';
import { namesOnHub } from '../completion/hub-names.ts';
import { SCRIPTS, type Shell } from '../completion/scripts.ts';

const HELP = `
It completes commands, flags and their choices, and from the hub the names of clusters,
services and objects. The script needs no renewing when beachhead is upgraded.

Examples:
  source <(beachhead completion bash)   In ~/.bashrc
  source <(beachhead completion zsh)    In ~/.zshrc, after compinit
  beachhead completion fish | source    In ~/.config/fish/config.fish`;

export function completionCommand(): Command {
  return new Command('completion')
    .description('print the script with which a shell completes commands, flags and names')
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .addOption(new Option('--answer', 'complete the words on standard input').hideHelp())
    .addHelpText('after', HELP)
    .action(async (shell: Shell, { answer }: { answer?: boolean }, command: Command) => {
      if (!answer) return void process.stdout.write(SCRIPTS[shell]);
      const found = await completionsFor(command.parent ?? command, typedWords(await text(process.stdin)), namesOnHub);
      if (found === 'files') return console.log(found);
      const lines = found.map(({ word, description }) =>
        description ? `${word}\t${description.replace(/\s+/g, ' ')}` : word,
      );
      console.log(['words', ...lines].join('\n'));
    });
}
