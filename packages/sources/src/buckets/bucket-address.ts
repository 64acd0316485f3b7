export interface BucketAddress {
  /** From `endpointUrl`. */
  endpoint: URL;
  bucketName: string;
}

/** Undefined unless `endpoint` is a host, with or without a port. */
export function endpointUrl(endpoint: string, insecure: boolean): URL | undefined {
  const text = `${insecure ? 'http' : 'https'}://${endpoint}`;
  return /^[^/\\?#@\s]+\/?$/.test(endpoint) && URL.canParse(text) ? new URL(text) : undefined;
}

/** Wider than Amazon's rule of today, which old buckets and other servers do not keep to. */
export function isBucketName(name: string): boolean {
  return /^[a-z0-9][\w.:-]*$/i.test(name);
}

export function isRegion(name: string): boolean {
  return /^[\w.-]{1,64}$/.test(name);
}

/** The address of an object, or with an empty key that of the bucket. */
export function urlOf({ endpoint, bucketName }: BucketAddress, region: string, key: string): URL {
  // Amazon's global endpoint serves only one region's buckets.
  const host = endpoint.host === 's3.amazonaws.com' ? `s3.${region}.amazonaws.com` : endpoint.host;
  // AWS and Aliyun want the bucket in the host name, where their certificates cover one label. Others may not.
  const inHost =
    /\.(amazonaws|aliyuncs)\.com$/.test(host) && /^(s3|oss)[.-]/.test(host) && /^[a-z0-9-]+$/.test(bucketName);
  const base = inHost ? `${bucketName}.${host}` : `${host}/${escaped(bucketName)}`;
  return new URL(`${endpoint.protocol}//${base}/${key.split('/').map(escaped).join('/')}`);
}

/** Escapes as an AWS signature does, so that what is sent and what is signed cannot differ. */
export function escaped(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}
