/** Where the token for a private registry is asked for. */
export interface EcrEndpoint {
  region: string;
  fips: boolean;
}

/** ECR Public, by its IPv4 name and its dual-stack one. */
const PUBLIC_HOSTS = ['public.ecr.aws', 'ecr-public.aws.com'];

/**
 * AWS's partitions, by how their regions' names start, with the domains of `dkr.ecr` and of dual-stack `dkr-ecr` hosts.
 * A region's token is thus never sent to another partition's domain. The first that fits counts.
 */
const PARTITIONS: readonly { regions: RegExp; domain: string; dualStack?: string }[] = [
  { regions: /^cn-/, domain: 'amazonaws.com.cn', dualStack: 'on.amazonwebservices.com.cn' },
  { regions: /^eusc-/, domain: 'amazonaws.eu' },
  { regions: /^us-iso-/, domain: 'c2s.ic.gov' },
  { regions: /^us-isob-/, domain: 'sc2s.sgov.gov' },
  { regions: /^us-isof-/, domain: 'csp.hci.ic.gov' },
  { regions: /^eu-isoe-/, domain: 'cloud.adc-e.uk' },
  { regions: /^[a-z]{2}-/, domain: 'amazonaws.com', dualStack: 'on.aws' },
];

// A region starts with letters alone: "….dkr.ecr.s3-us-west-2.amazonaws.com" is a bucket that anyone can create.
const PRIVATE_HOST = /^\d{12}\.dkr([.-])ecr(-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\.([a-z0-9.-]+)$/;

/** Undefined for a host that is no registry of AWS's. */
export function ecrEndpointOf(host: string): EcrEndpoint | 'public' | undefined {
  if (PUBLIC_HOSTS.includes(host)) return 'public';
  const [, separator, fips, region = '', domain] = PRIVATE_HOST.exec(host) ?? [];
  const partition = PARTITIONS.find(({ regions }) => regions.test(region));
  if (!partition || domain !== (separator === '-' ? partition.dualStack : partition.domain)) return undefined;
  return { region, fips: fips !== undefined };
}
