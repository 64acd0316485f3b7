/** Without a password before the host or a token in the query. */
export function shownUrl(url: string): string {
  return url.replace(/^(\w+:\/\/)[^/]*@/, '$1').replace(/\/*([?#].*)?$/s, '');
}
