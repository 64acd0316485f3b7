import { parseDuration } from '@beachhead/core';
import { Command, InvalidArgumentError, Option } from 'commander';
import { choiceOf, KIND_NAME_HELP, selectorOption, type ChoiceOptions } from '../choice-options.ts';
import { connectToHub, withHubOptions } from '../hub-options.ts';
import { outputOption, print, type OutputOptions } from '../output.ts';
import { fullTallyOf } from '../status/report-lines.ts';
import { awaitDeployment, type WaitOptions } from '../wait/await-deployment.ts';

/** The longest that a timer can run. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

const HELP = `
A status counts only if it answers the current spec. A failure that may heal is
waited out; one that needs an edit ends the wait at once, as does a held removal.
The exit code is 0 when all is deployed or in a dry run, and otherwise 1, with the
cause on standard error.

Examples:
  kubectl apply -f fleet/ && beachhead wait   Apply, then follow it to the clusters
  beachhead wait dev prod --timeout 90s       Only these two
  beachhead wait mcs/ingress                  Its services on its clusters, and its rollout
  beachhead wait mcs/ingress -l ring=canary   Only as far as the canaries
  beachhead wait --chart redis                One HelmChart of chart-operator
  beachhead wait -A --timeout 0               Look once, as a health check`;

export function waitCommand(): Command {
  return withHubOptions(new Command('wait'), { all: true })
    .description('wait until every service is deployed, and fail with the cause if one is not')
    .argument('[name...]', `clusters, chart-operator's HelmCharts, or ${KIND_NAME_HELP}; else all`)
    .addOption(selectorOption())
    .option('--chart', "wait only for chart-operator's HelmCharts")
    .addOption(
      new Option('--timeout <duration>', 'how long to wait; 0 looks once').argParser(timeoutOf).default(300_000, '5m'),
    )
    .option('--fail-fast', 'give up at the first failure, even one that may heal')
    .addOption(outputOption())
    .addHelpText('after', HELP)
    .action(async (names: string[], options: ChoiceOptions & OutputOptions & WaitOptions) => {
      const tell = (line: string): void => (options.output ? undefined : console.log(line));
      const { hub, choice } = choiceOf(await connectToHub(options), names, options);
      const { report, failure } = await awaitDeployment(hub, { ...options, ...choice }, tell);
      print(options, report, () => (failure ? [] : [fullTallyOf(report)]));
      if (failure) throw new Error(failure);
    });
}

function timeoutOf(text: string): number {
  const timeout = parseDuration(text);
  if (timeout === undefined) throw new InvalidArgumentError('Give a duration with its unit, such as 90s or 5m.');
  return Math.min(timeout, LONGEST_TIMEOUT);
}
