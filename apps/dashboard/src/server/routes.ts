import { isApiError, isRecord, messageOf, type KubeClient } from '@beachhead/core';
import { inert, readHistory, readValues } from '@beachhead/fleet';
import type { HttpBindings } from '@hono/node-server';
import { Hono, type Context } from 'hono';
import type { MiddlewareHandler } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { actionFor } from '../actions/actions.ts';
import type { Board } from '../board/board.ts';
import { clusterDetails, rolloutDetails } from '../board/details.ts';
import { clusterIn, NotThere } from '../board/fleet-view.ts';
import type { ActionRequest } from '../protocol.ts';

interface Parts {
  client: KubeClient;
  board: Board;
  token: string;
  helm: string;
}

type Routes = Hono<{ Bindings: HttpBindings }>;

const LONGEST_WAIT = 20_000;

/** The page can load and call nothing but this server. Its UI library writes style elements. */
const POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: ["'self'"],
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'", 'data:'],
  connectSrc: ["'self'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

/** The build of src/page, which scripts/bundle.js puts here. */
declare const PAGE_BUILD: Record<'js' | 'css', string>;

const HTML = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <meta name="color-scheme" content="light dark" />
    <title>Beachhead</title>
    <link rel="icon" href="data:," />
    <link rel="stylesheet" href="/page.css" />
    <script type="module" src="/page.js"></script>
  </head>
  <body>
    <div id="page"></div>
    <noscript>The dashboard needs JavaScript. "beachhead status" shows the same in a terminal.</noscript>
  </body>
</html>
`;

export const PAGE_FILES: ReadonlyMap<string, { type: string; text: string }> = new Map([
  ['/', { type: 'text/html', text: HTML }],
  ['/page.js', { type: 'text/javascript', text: PAGE_BUILD.js }],
  ['/page.css', { type: 'text/css', text: PAGE_BUILD.css }],
]);

export function routesOf(parts: Parts): Routes {
  const app: Routes = new Hono();
  app.use(secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false }), ownOriginOnly());
  app.use(async (context, next) => {
    context.header('cache-control', 'no-store');
    await next();
  });
  for (const [path, { type, text }] of PAGE_FILES) {
    app.get(path, (context) => context.body(text, 200, { 'content-type': `${type}; charset=utf-8` }));
  }
  // The token goes in a header, since a browser would send a cookie to every other port of this machine too.
  app.use('/api/*', bearerAuth({ token: parts.token }), bodyLimit({ maxSize: 16_384 }));
  addReads(app, parts);
  addActions(app, parts);
  app.onError((error, context) => {
    if (error instanceof HTTPException && !error.message) return error.getResponse();
    return context.json({ error: inert(messageOf(error)) }, statusOf(error));
  });
  return app;
}

function addReads(app: Routes, { client, board, helm }: Parts): void {
  const subjectOf = ({ req }: Context): Parameters<typeof readHistory>[0] => ({
    client,
    snapshot: board.view.snapshot,
    cluster: clusterIn(board.view, req.query('cluster') ?? ''),
    service: req.query('service'),
    signal: req.raw.signal,
  });
  app.get('/api/fleet', async (context) => {
    const { since = '0', wait } = context.req.query();
    return context.json(await board.since(Number(since) || 0, wait ? LONGEST_WAIT : 0, context.req.raw.signal));
  });
  app.get('/api/cluster', async (context) => {
    const { cluster = '' } = context.req.query();
    return context.json(inert(await clusterDetails(board.view, cluster, { client, signal: context.req.raw.signal })));
  });
  app.get('/api/rollout', (context) =>
    context.json(inert(rolloutDetails(board.view, context.req.query('rollout') ?? ''))),
  );
  app.get('/api/history', async (context) => context.json(await readHistory(subjectOf(context))));
  app.get('/api/values', async (context) => {
    const { service = '' } = context.req.query();
    return context.json(await readValues({ ...subjectOf(context), service, helm }));
  });
}

function addActions(app: Routes, { client, board }: Parts): void {
  const actionOf = async ({ req }: Context): ReturnType<typeof actionFor> =>
    actionFor(requestIn(await req.json().catch(() => undefined)), { client, view: board.view, signal: req.raw.signal });
  app.post('/api/preview', async (context) => context.json(inert((await actionOf(context)).preview)));
  app.post('/api/act', async (context) => {
    const action = await actionOf(context);
    if (action.preview.seal !== context.req.query('seal')) {
      throw new HTTPException(409, { message: 'Nothing was done, since what it would touch has changed. Look again.' });
    }
    // The hub's RBAC enforces what the user may do. A preview's refusal only predicts it.
    return context.json({ message: await action.run() });
  });
}

function requestIn(body: unknown): ActionRequest {
  const { verb, title, chart } = isRecord(body) ? body : {};
  if (verb === 'approve' && typeof chart === 'string') return { verb, chart };
  const steers = verb === 'promote' || verb === 'pause' || verb === 'resume' || verb === 'retry';
  if (steers && typeof title === 'string') return { verb, title };
  throw new HTTPException(400, { message: 'The request names no verb and object.' });
}

function statusOf(error: Error): HTTPException['status'] {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof NotThere) return 404;
  return isApiError(error, 403) ? 403 : 502;
}

/**
 * Any page in the user's browser can send requests to loopback, and with DNS rebinding it could read the answers. So a
 * request's Host must be this server, and it must come from no other origin.
 */
export function ownOriginOnly(): MiddlewareHandler<{ Bindings: HttpBindings }> {
  return async (context, next) => {
    const { headers, socket } = context.env.incoming;
    const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
    if (!hosts.includes(headers.host ?? '')) {
      return context.json({ error: `This server answers only as ${hosts.join(' or ')}.` }, 403);
    }
    // A link from elsewhere may open the page, which holds no data.
    const isOwn = context.req.path === '/' || ['same-origin', 'none'].includes(headers['sec-fetch-site'] ?? 'none');
    if (!isOwn || (headers.origin ?? `http://${headers.host}`) !== `http://${headers.host}`) {
      return context.json({ error: 'This server answers no other origin.' }, 403);
    }
    return next();
  };
}
