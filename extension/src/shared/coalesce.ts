/** Makes `job` run one at a time. Calls that arrive during a run share a single further run. */
export function coalesce(job: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let waiting = false;
  const run = () => {
    waiting = false;
    return job();
  };
  return () => {
    if (!waiting) {
      waiting = true;
      last = last.then(run, run);
    }
    return last;
  };
}
