import { expect, test } from '@jest/globals';
import { endpointUrl, isBucketName, urlOf } from './bucket-address.ts';

test.each([
  ['minio.example.com:9000', 'charts', 'https://minio.example.com:9000/charts/a%20b/c%2B%21'],
  ['s3.amazonaws.com', 'charts', 'https://charts.s3.eu-west-1.amazonaws.com/a%20b/c%2B%21'],
  ['s3.amazonaws.com', 'my.charts', 'https://s3.eu-west-1.amazonaws.com/my.charts/a%20b/c%2B%21'],
  ['oss-cn-beijing.aliyuncs.com', 'charts', 'https://charts.oss-cn-beijing.aliyuncs.com/a%20b/c%2B%21'],
])('addresses %s and the bucket %s as %s', (endpoint, bucketName, url) => {
  expect(urlOf({ endpoint: endpointUrl(endpoint, false), bucketName }, 'eu-west-1', 'a b/c+!').href).toBe(url);
});

test.each(['', 'https://host', 'host/path', 'key:secret@host', 'host?x', 'host:port'])(
  'refuses the endpoint %j',
  (text) => {
    expect(endpointUrl(text, false)).toBeUndefined();
  },
);

test.each(['', '..', 'a/b', 'a?b'])('refuses the bucket name %j', (name) => {
  expect(isBucketName(name)).toBe(false);
});
