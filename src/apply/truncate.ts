/** The start of `text` that fits in so many bytes of UTF-8. */
export function truncateToBytes(text: string, bytes: number): string {
  // Only whole characters are encoded. The server would count a broken one as three bytes.
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}
