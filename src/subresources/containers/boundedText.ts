import { StringDecoder } from 'node:string_decoder';
import { aNumber } from '../../model/options.js';

/** The rule for a limit on text. Node cannot make a string of 512 MiB. */
export const aTextSize = aNumber(
  (size) => Number.isInteger(size) && size > 0 && size <= 2 ** 28,
  'a whole number of bytes, from 1 to 256 MiB',
);

/** Gathers UTF-8 that comes in pieces, and drops whatever is past `limit` bytes. */
export class BoundedText {
  private readonly decoder = new StringDecoder();
  private text = '';
  private size = 0;

  constructor(private readonly limit: number) {}

  get isEmpty(): boolean {
    return this.size === 0;
  }

  add(bytes: Uint8Array): void {
    if (this.size < this.limit) this.text += this.decoder.write(bytes.subarray(0, this.limit - this.size));
    this.size += bytes.length;
  }

  /** Gives the text, and starts afresh. A character that the limit has cut in two is left out. */
  take(): string {
    const unfinished = this.decoder.end();
    const text = this.size > this.limit ? this.text : this.text + unfinished;
    this.text = '';
    this.size = 0;
    return text;
  }
}
