import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';

/**
 * Any page in the user's browser can send requests to loopback, and through a name of its own that resolves there it
 * could read the answers. So a request must name this server, and come from no other origin.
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
