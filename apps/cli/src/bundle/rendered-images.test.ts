import { expect, test } from '@jest/globals';
import { imagesIn } from './rendered-images.ts';

const DIGEST = `sha256:${'a'.repeat(64)}`;

test.each([
  [
    'containers of every sort',
    '{containers: [{image: b}], initContainers: [{image: "a:1.10"}, {image: b}]}',
    ['a:1.10', 'b'],
  ],
  ['a digest and a port', `{image: "host:5000/a/b:1@${DIGEST}"}`, [`host:5000/a/b:1@${DIGEST}`]],
  ["an operator's custom resource", '{kind: Cluster, spec: {imageName: "example.org/db:16"}}', ['example.org/db:16']],
  ['an image volume', '{volumes: [{image: {reference: "example.org/data:1"}}]}', ['example.org/data:1']],
  ['a variable that names an image', '{env: [{name: WORKER_IMAGE, value: "team/worker:2"}]}', ['team/worker:2']],
  [
    'flags that hold one',
    '{args: ["--reloader=example.org/r:v1", --image, "team/x:1"]}',
    ['example.org/r:v1', 'team/x:1'],
  ],
  ['no address or path', '{args: ["--to=db.example.org:5432", "--url=https://example.org/a:1", "--in=a/b:c"]}', []],
  ['no data', '{kind: ConfigMap, data: {image: a}}\n---\n{metadata: {annotations: {image: b}}}', []],
  ['no schema', '{kind: CustomResourceDefinition, spec: {default: {image: a}}}', []],
  ['no blank', '[{image: ""}, {image: null}, {image: ":"}, {image: }]\n---\n# nothing', []],
])('finds %s', (_, manifest, images) => {
  expect(imagesIn(manifest)).toEqual(images);
});
