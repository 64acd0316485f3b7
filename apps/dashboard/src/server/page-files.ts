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
