/** The time that a kubelet puts before a line, such as `2030-01-31T12:00:00.123456789Z `. */
const STAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d) /;

/** The most bytes that a stamp takes. */
export const STAMP_BYTES = '2030-01-31T12:00:00.123456789+01:00 '.length;

export function withoutStamp(line: string): string {
  return line.replace(STAMP, '');
}

/**
 * How far a log has been read. The server can resume only at a whole second, so it repeats lines. Their stamps tell which,
 * but not alone: lines can share a stamp, and one of stderr can follow a later one of stdout.
 */
export class LogPosition {
  /** The latest stamp so far, in nanoseconds. */
  private latest = -1n;
  /** The first line that came with that stamp. With `tailLines`, the log may have others before it. */
  private first: string | undefined;
  /** How many lines have come since `first`, itself included. */
  private count = 0;
  /** While lines are being repeated, how many of those `count` have come again. */
  private repeated: number | undefined;

  /** The latest stamp in milliseconds, once there is one. */
  get time(): number | undefined {
    return this.latest > 0n ? Number(this.latest / 1_000_000n) : undefined;
  }

  get isAtStart(): boolean {
    return this.first === undefined;
  }

  /** Whether an unfinished line broke off inside its stamp. */
  isCutStamp(rest: string): boolean {
    return this.latest > 0n && rest.length < STAMP_BYTES && !rest.includes(' ');
  }

  /** Call it before the lines of another connection. */
  rewind(): void {
    this.repeated = 0;
  }

  /** Takes the next line, and tells whether it is new. */
  advance(line: string): boolean {
    const stamp = nanosecondsOf(line);
    // Some virtual kubelets give no stamps. If their log starts elsewhere this time, nothing tells what has come before.
    const startsElsewhere = this.latest === 0n && this.repeated === 0 && line !== this.first;
    if (stamp > this.latest || startsElsewhere) {
      [this.latest, this.first, this.count, this.repeated] = [stamp, line, 0, undefined];
    }
    if (this.repeated !== undefined && this.repeated < this.count) {
      if (this.repeated > 0 || line === this.first) this.repeated++;
      return false;
    }
    this.repeated = undefined;
    this.count++;
    return true;
  }
}

/** 0 for a line with no stamp, such as a kubelet's own complaint. */
function nanosecondsOf(line: string): bigint {
  const [, second, fraction = '', zone] = STAMP.exec(line) ?? [];
  const time = second ? Date.parse(second + zone) : NaN;
  return Number.isNaN(time) ? 0n : BigInt(time) * 1_000_000n + BigInt(fraction.padEnd(9, '0'));
}
