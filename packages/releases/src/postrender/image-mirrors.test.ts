import { mapImages } from '@beachhead/objects';
import { expect, test } from '@jest/globals';
import { mirrored, mirrorsOf } from './image-mirrors.ts';

const of = (text) =>
  mirrorsOf({
    kind: 'SveltosCluster',
    metadata: { name: 'dev', annotations: { 'beachhead.dev/image-mirrors': text } },
  });

test.each([
  [{ 'quay.io': 'm.example/q' }, 'quay.io/a/b:1', 'm.example/q/a/b:1'],
  [{ 'quay.io/': 'm.example:5000/' }, 'quay.io/b@sha256:0', 'm.example:5000/b@sha256:0'],
  [{ 'quay.io': 'm.example' }, 'quay.io.example/b', 'quay.io.example/b'],
  [{ 'quay.io': 'm.example' }, 'quay.io:5000/b', 'quay.io:5000/b'],
  [{ 'quay.io/a': 'm.example/a' }, 'quay.io/ab/c', 'quay.io/ab/c'],
  [{ 'quay.io/a/b': 'm.example/b' }, 'quay.io/a/b:1', 'm.example/b:1'],
  [{ 'quay.io': 'm.example', 'quay.io/a': 'n.example' }, 'quay.io/a/b', 'n.example/b'],
  [{ 'docker.io': 'm.example' }, 'nginx:1.27', 'm.example/library/nginx:1.27'],
  [{ 'docker.io': 'm.example' }, 'index.docker.io/team/app', 'm.example/team/app'],
  [{ 'docker.io': 'm.example' }, 'localhost/app', 'localhost/app'],
  [{ team: 'm.example/team' }, 'team/app', 'm.example/team/app'],
  [{ nginx: 'm.example/web' }, 'docker.io/nginx:1', 'm.example/web:1'],
  [{ 'ghcr.io': 'ghcr.io/mirror' }, 'ghcr.io/mirror/a', 'ghcr.io/mirror/a'],
  [{ 'ghcr.io/team/a': 'ghcr.io/team' }, 'ghcr.io/team/a/b', 'ghcr.io/team/b'],
])('%j turns %s into %s', (mirrors, image, expected) =>
  expect(mirrored(image, of(JSON.stringify(mirrors)))).toBe(expected),
);

test.each([
  '',
  'quay.io=m.example',
  '[]',
  '{"quay.io": 1}',
  '{"": "m.example"}',
  '{"quay.io": "https://m.example"}',
  '{"quay.io/a:1": "m.example"}',
])('refuses the annotation %j', (text) =>
  expect(() => of(text)).toThrow('annotation beachhead.dev/image-mirrors of SveltosCluster dev'),
);

test('reaches the images that an operator is handed, and no data', () => {
  const objects = (host) => [
    {
      kind: 'CronJob',
      spec: {
        initContainers: [
          { image: `${host}/a`, args: [`--solver=${host}/b:1`], env: [{ name: 'X', value: `${host}/c:1` }] },
        ],
      },
    },
    { kind: 'Prometheus', metadata: { annotations: { image: 'quay.io/a' } }, spec: { image: `${host}/d:1` } },
    { kind: 'ConfigMap', data: { image: 'quay.io/a' } },
  ];
  expect(mapImages(objects('quay.io'), (image) => mirrored(image, { 'quay.io': 'm.example' }))).toEqual(
    objects('m.example'),
  );
});
