import { colors } from '../terminal.ts';

/** Prints the demo's progress a line at a time, so that it reads the same in a terminal and in a log. */
export class Progress {
  #started = false;
  #silent = false;

  heading(text: string): void {
    this.paragraph([colors.bold(text)]);
  }

  done(text: string): void {
    this.lines([`${colors.green('✓')} ${text}`]);
  }

  waiting(text: string): void {
    this.lines([`${colors.yellow('…')} ${text}`]);
  }

  note(text: string): void {
    this.lines([colors.dim(text)]);
  }

  lines(lines: string[]): void {
    this.#print(lines.map((line) => `  ${line}`));
  }

  paragraph(lines: string[]): void {
    this.#print(this.#started ? ['', ...lines] : lines);
  }

  /** Stops all output, so that steps still running after an interruption print nothing more. */
  silence(): void {
    this.#silent = true;
  }

  #print(lines: string[]): void {
    this.#started = true;
    if (!this.#silent) console.log(lines.join('\n'));
  }
}
