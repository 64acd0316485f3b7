import http from 'node:http';
import https from 'node:https';

/** Whether a GET of `url` gives 200. */
export function answersOk(url: string, tls: Pick<https.RequestOptions, 'ca' | 'cert' | 'key'> = {}): Promise<boolean> {
  return new Promise((resolve) => {
    const options = { ...tls, allowPartialTrustChain: true, agent: false, timeout: 5000 };
    const request = (url.startsWith('https:') ? https : http).get(url, options, (response) => {
      response.resume();
      resolve(response.statusCode === 200);
    });
    request.on('timeout', () => request.destroy()).on('error', () => resolve(false));
  });
}
