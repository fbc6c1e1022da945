import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { connect, ignoreElements, merge, Observable, ReplaySubject } from 'rxjs';
import { streamChanges } from './eventStream.js';
import type { View } from './view.js';

const fileOf = (name: string, type: string) => ({
  type: `${type}; charset=utf-8`,
  body: readFileSync(new URL(`./public/${name}`, import.meta.url)),
});

const FILES = new Map([
  ['/', fileOf('index.html', 'text/html')],
  ['/page.js', fileOf('page.js', 'text/javascript')],
  ['/connection.js', fileOf('connection.js', 'text/javascript')],
  ['/page.css', fileOf('page.css', 'text/css')],
  ['/icon.svg', fileOf('icon.svg', 'image/svg+xml')],
]);

const HEADERS = new Map([
  [
    'content-security-policy',
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
      "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
  ],
  ['x-content-type-options', 'nosniff'],
  ['cache-control', 'no-store'],
]);

// There is no login. Without this, another site could point its own name at 127.0.0.1 and read the events.
const LOCAL_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

/**
 * Serves the page on 127.0.0.1, and emits its address once it listens. Port 0 means a free one.
 *
 * It subscribes to `views$` once, whether there are no clients or many, and a new client gets the latest view at once.
 * It errors when `views$` does or the port is taken. Unsubscribing closes the server and every connection.
 */
export function serveDashboard(views$: Observable<View>, port = 0): Observable<string> {
  return views$.pipe(
    connect((latest$) => merge(latest$.pipe(ignoreElements()), listen(latest$, port)), {
      connector: () => new ReplaySubject<View>(1),
    }),
  );
}

function listen(views$: Observable<View>, port: number): Observable<string> {
  return new Observable((subscriber) => {
    const server = createServer((request, response) => respond(request, response, views$));
    server.on('error', (error) => subscriber.error(error));
    server.listen(port, '127.0.0.1', () => {
      const address = server.address();
      if (address && typeof address === 'object') subscriber.next(`http://127.0.0.1:${address.port}/`);
    });
    return () => server.close().closeAllConnections();
  });
}

function respond(
  { method, url = '/', headers }: IncomingMessage,
  response: ServerResponse,
  views$: Observable<View>,
): void {
  const [path = '/'] = url.split('?');
  const file = FILES.get(path);
  response.setHeaders(HEADERS);
  if (!LOCAL_HOST.test(headers.host ?? '')) response.writeHead(403).end('Use 127.0.0.1 or localhost\n');
  else if (method !== 'GET') response.writeHead(405, { allow: 'GET' }).end();
  else if (path === '/events') streamChanges(views$, response);
  else if (file) response.writeHead(200, { 'content-type': file.type }).end(file.body);
  else response.writeHead(404).end('Not found\n');
}
