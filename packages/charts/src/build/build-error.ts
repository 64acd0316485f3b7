import { ChartError } from '../chart-error.ts';

/** The step that failed, under Flux's name for it. */
type BuildStep = 'InvalidChartReference' | 'ValuesFilesError' | 'DependencyBuildError' | 'ChartPackageError';

/** Like a ChartError's, the message gives the cause and leaves the fix to the caller. */
export class BuildError extends Error {
  readonly code: BuildStep | 'too-large';

  constructor(code: BuildError['code'], message: string) {
    super(message);
    this.name = 'BuildError';
    this.code = code;
  }
}

/** Runs `work`, and rethrows a chart's error as a BuildError that names the step and its subject. */
export async function during<T>(step: BuildStep, subject: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof ChartError || error instanceof BuildError)) throw error;
    throw new BuildError(error.code === 'too-large' ? error.code : step, `${subject}: ${error.message}`);
  }
}
