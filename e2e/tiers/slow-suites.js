/** What `npm test` leaves to `npm run test:slow`, so as to stay under eight minutes on two cores. */
export const SLOW_SUITES = [
  'apps/',
  'chart-webhook/',
  'cli/(bundle|chart-operator|cluster|install)\\.',
  'clusters/',
  'core/informer\\.',
  'fleet/(order|plan|removal-guard|rollouts)\\.',
  '(demo|harness|local-cluster)\\.',
  'health/',
  'installs/',
  'k0rdent/',
  'limits\\.',
  'objects/',
  'profile-deployer/(process|recovery)\\.',
  'releases/',
  'signatures/',
  'sources/(oci-repository|store)\\.',
].map((pattern) => `/e2e/suites/${pattern}`);
