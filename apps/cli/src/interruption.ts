const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };

/** On SIGINT or SIGTERM, aborts `work` and exits once it has cleaned up. A repeat of the signal exits at once. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const interruption = new AbortController();
  let exitCode: number | undefined;
  const listeners = Object.entries(EXIT_CODES).map(([name, code]) => {
    const listener = (): void => {
      exitCode = code;
      interruption.abort();
    };
    process.once(name, listener);
    return [name, listener] as const;
  });
  try {
    return await work(interruption.signal);
  } finally {
    if (exitCode) process.exit(exitCode);
    for (const [name, listener] of listeners) process.off(name, listener);
  }
}
