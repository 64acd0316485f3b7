// Making certificates
export { CertificateAuthority, type KeyPair } from './certificate-authority.ts';
export { createSigningRequest, readSigningRequest, type RequestContent } from './signing-request.ts';

// Keeping a serving certificate
export { keepCaCopy } from './serving/ca-copy.ts';
export { hostNames, serviceHostNames } from './serving/certificate-fields.ts';
export { ServingCertificate } from './serving/serving-certificate.ts';
