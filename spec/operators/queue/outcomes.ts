export const done = (trigger, attempt = 1, more = {}) => ({ type: 'done', trigger, attempt, ...more });
export const retrying = (trigger, attempt, delay, error: unknown = 'error') => ({
  type: 'retrying',
  trigger,
  attempt,
  delay,
  error,
});
export const failed = (trigger, attempt, error: unknown = 'error') => ({ type: 'failed', trigger, attempt, error });
export const aborted = (trigger, attempt = 1) => ({ type: 'aborted', trigger, attempt });
