/**
 * The placeholder for a value that was cut. It is random and never sent, so no object from the server can contain it.
 */
export const MARK = `cut-${Math.random().toString(36)}`;

/** The values to cut from a JSON text. */
export interface Sought {
  /** Where the next one seems to start, at or after `from`; -1 when there is none. */
  next(text: string, from: number): number;
  /** A sticky pattern for the whole value. */
  readonly pattern: RegExp;
}

/**
 * Replaces each sought value in `text` with the string {@link MARK}, without parsing. So it cannot know where in the
 * structure a value stood: parse `rest`, and see whether as many marks as `parts` turn up where they were expected.
 */
export function cutOut(text: string, { next, pattern }: Sought): { rest: string; parts: string[] } {
  const parts: string[] = [];
  let rest = '';
  let from = 0;
  for (let start = next(text, 0); start >= 0; start = next(text, from)) {
    const end = endOfMatch(pattern, text, start);
    // Stop at the first mismatch. Trying each candidate nested in this value could scan the same text again and again.
    if (end < 0) break;
    rest += `${text.slice(from, start)}"${MARK}"`;
    parts.push(text.slice(start, end));
    from = end;
  }
  forgetLastMatch();
  return { rest: rest + text.slice(from), parts };
}

function endOfMatch(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  try {
    return pattern.test(text) ? pattern.lastIndex : -1;
  } catch {
    // A value of many megabytes overflows the matcher's stack.
    return -1;
  }
}

/** V8 keeps the subject of the latest match, as `RegExp.input`. That must not be a reply, which may hold Secrets. */
export function forgetLastMatch(): void {
  // Matching the empty string replaces that subject. The bundler would remove `/^/.test('')` as having no effect.
  new RegExp('^').test('');
}
