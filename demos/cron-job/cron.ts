/** The times at which something is to start, in UTC. */
export interface Schedule {
  /** The first start after `time`. Both are milliseconds since 1970. */
  after(time: number): number;
}

interface Field {
  readonly title: string;
  readonly min: number;
  readonly max: number;
  /** The names of the values, from `min` up. */
  readonly names?: readonly string[];
}

const MINUTES: Field = { title: 'minute', min: 0, max: 59 };
const HOURS: Field = { title: 'hour', min: 0, max: 23 };
const DAYS: Field = { title: 'day of the month', min: 1, max: 31 };
const MONTHS: Field = {
  title: 'month',
  min: 1,
  max: 12,
  names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' '),
};
/** Sunday is both 0 and 7. */
const WEEKDAYS: Field = { title: 'day of the week', min: 0, max: 7, names: 'sun mon tue wed thu fri sat'.split(' ') };

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const LEAP_YEAR = 2028;
const ITEM = /^(?:[*?]|(?<from>\w+)(?:-(?<to>\w+))?)(?:\/(?<step>\d+))?$/;

/** Reads a cron expression such as `0,30 9-17/2 * * mon-fri`. It throws an error that says what is wrong with it. */
export function parseSchedule(text: string): Schedule {
  const parts = text.trim().split(/\s+/);
  if (parts.length !== 5) throw new Error(`it needs five fields, and has ${parts.length}`);
  const [minute = '', hour = '', day = '', month = '', weekday = ''] = parts;
  const [minutes, hours] = [valuesOf(minute, MINUTES), valuesOf(hour, HOURS)];
  const [days, months, weekdays] = [valuesOf(day, DAYS), valuesOf(month, MONTHS), valuesOf(weekday, WEEKDAYS)];
  if (weekdays.has(7)) weekdays.add(0);

  // Cron's oddest rule: when both sorts of day are given, either will do.
  const eitherDay = ![day, weekday].some((field) => /^[*?]/.test(field));
  const exists = (each: number) =>
    new Date(Date.UTC(LEAP_YEAR, each - 1, Math.min(...days))).getUTCMonth() === each - 1;
  if (!eitherDay && ![...months].some(exists)) throw new Error('none of its months has such a day');

  function isItsDay(date: Date): boolean {
    const [byMonth, byWeek] = [days.has(date.getUTCDate()), weekdays.has(date.getUTCDay())];
    return months.has(date.getUTCMonth() + 1) && (eitherDay ? byMonth || byWeek : byMonth && byWeek);
  }

  return {
    after(time) {
      const date = new Date(time);
      const moveToNext = (unit: number) => date.setTime((Math.floor(date.getTime() / unit) + 1) * unit);
      for (moveToNext(MINUTE); ;) {
        if (!isItsDay(date)) moveToNext(DAY);
        else if (!hours.has(date.getUTCHours())) moveToNext(HOUR);
        else if (!minutes.has(date.getUTCMinutes())) moveToNext(MINUTE);
        else return date.getTime();
      }
    },
  };
}

function valuesOf(list: string, field: Field): Set<number> {
  const values = new Set<number>();
  for (const item of list.split(',')) {
    const groups = ITEM.exec(item)?.groups;
    if (!groups) throw new Error(`"${item}" is no ${field.title}`);
    const { from, to, step } = groups;
    const first = from ? valueOf(from, field) : field.min;
    // `5/15` starts at 5 and goes on to the end.
    const last = to ? valueOf(to, field) : from && !step ? first : field.max;
    const stride = Number(step ?? 1);
    if (first > last || stride === 0) throw new Error(`"${item}" holds no ${field.title}`);
    for (let value = first; value <= last; value += stride) values.add(value);
  }
  return values;
}

function valueOf(word: string, { title, min, max, names = [] }: Field): number {
  const value = /^\d+$/.test(word) ? Number(word) : min + names.indexOf(word.toLowerCase());
  if (value < min || value > max) throw new Error(`"${word}" is no ${title}`);
  return value;
}
