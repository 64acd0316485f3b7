export type ProgramName =
  | 'etcd'
  | 'kube-apiserver'
  | 'kube-controller-manager'
  | 'kubectl'
  | 'helm'
  | 'kustomize'
  | 'crane'
  | 'flux'
  | 'oras'
  | 'cosign2'
  | 'cosign3'
  | 'weed'
  | 'actionlint'
  | 'shellcheck';

/** A file that a program's makers publish, with their checksum of it. */
export interface Download {
  url: string;
  checksumsUrl: string;
  /** The program's path inside the archive. Absent when the file is the program itself. */
  member?: string;
}

export interface Platform {
  os: string;
  arch: string;
}

export interface Program {
  name: string;
  condaPackage: string;
  /** What is installed when `PATH` has nothing that fits. */
  version: string;
  versionArgs: string[];
  /** The oldest version accepted from `PATH`. A later major version is not accepted. */
  oldest: string;
  /** Undefined where the makers publish no build that can be checked. */
  download(platform: Platform): Download | undefined;
}

const KUBERNETES = '1.34.3';
const ETCD = '3.4.16';
const HELM = '4.2.0';
const KUSTOMIZE = '5.8.1';
const CRANE = '0.21.6';
const FLUX = '2.8.8';
const ORAS = '1.2.3';
const ACTIONLINT = '1.7.12';

function kubernetesServer(name: string): Program {
  return {
    name,
    condaPackage: 'kubernetes-server',
    version: KUBERNETES,
    versionArgs: ['--version'],
    oldest: '1.31.0',
    download({ os, arch }) {
      const url = `https://dl.k8s.io/release/v${KUBERNETES}/bin/linux/${arch}/${name}`;
      return os === 'linux' ? { url, checksumsUrl: `${url}.sha256` } : undefined;
    },
  };
}

function cosign(version: string): Program {
  return {
    name: 'cosign',
    condaPackage: 'cosign',
    version,
    versionArgs: ['version'],
    oldest: version,
    download({ os, arch }) {
      const release = `https://github.com/sigstore/cosign/releases/download/v${version}`;
      return { url: `${release}/cosign-${os}-${arch}`, checksumsUrl: `${release}/cosign_checksums.txt` };
    },
  };
}

export const catalog: Record<ProgramName, Program> = {
  'kube-apiserver': kubernetesServer('kube-apiserver'),
  'kube-controller-manager': kubernetesServer('kube-controller-manager'),
  kubectl: {
    name: 'kubectl',
    condaPackage: 'kubernetes-client',
    version: KUBERNETES,
    versionArgs: ['version', '--client'],
    oldest: '1.33.0',
    download({ os, arch }) {
      const url = `https://dl.k8s.io/release/v${KUBERNETES}/bin/${os}/${arch}/kubectl`;
      return { url, checksumsUrl: `${url}.sha256` };
    },
  },
  etcd: {
    name: 'etcd',
    condaPackage: 'etcd',
    version: ETCD,
    versionArgs: ['--version'],
    oldest: ETCD,
    download({ os, arch }) {
      const release = `https://github.com/etcd-io/etcd/releases/download/v${ETCD}`;
      const folder = `etcd-v${ETCD}-linux-${arch}`;
      if (os !== 'linux') return undefined;
      return { url: `${release}/${folder}.tar.gz`, checksumsUrl: `${release}/SHA256SUMS`, member: `${folder}/etcd` };
    },
  },
  helm: {
    name: 'helm',
    condaPackage: 'kubernetes-helm',
    version: HELM,
    versionArgs: ['version', '--short'],
    oldest: HELM,
    download({ os, arch }) {
      const url = `https://get.helm.sh/helm-v${HELM}-${os}-${arch}.tar.gz`;
      return { url, checksumsUrl: `${url}.sha256sum`, member: `${os}-${arch}/helm` };
    },
  },
  kustomize: {
    name: 'kustomize',
    condaPackage: 'kustomize',
    version: KUSTOMIZE,
    versionArgs: ['version'],
    oldest: '5.6.0',
    download({ os, arch }) {
      const release = `https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize/v${KUSTOMIZE}`;
      return {
        url: `${release}/kustomize_v${KUSTOMIZE}_${os}_${arch}.tar.gz`,
        checksumsUrl: `${release}/checksums.txt`,
        member: 'kustomize',
      };
    },
  },
  crane: {
    name: 'crane',
    condaPackage: 'crane',
    version: CRANE,
    versionArgs: ['version'],
    oldest: '0.20.0',
    download({ os, arch }) {
      const release = `https://github.com/google/go-containerregistry/releases/download/v${CRANE}`;
      const target = `${os === 'darwin' ? 'Darwin' : 'Linux'}_${arch === 'amd64' ? 'x86_64' : arch}`;
      return {
        url: `${release}/go-containerregistry_${target}.tar.gz`,
        checksumsUrl: `${release}/checksums.txt`,
        member: 'crane',
      };
    },
  },
  flux: {
    name: 'flux',
    condaPackage: 'flux',
    version: FLUX,
    versionArgs: ['--version'],
    oldest: '2.8.0',
    download({ os, arch }) {
      const files = `https://github.com/fluxcd/flux2/releases/download/v${FLUX}/flux_${FLUX}`;
      return { url: `${files}_${os}_${arch}.tar.gz`, checksumsUrl: `${files}_checksums.txt`, member: 'flux' };
    },
  },
  oras: {
    name: 'oras',
    condaPackage: 'oras',
    version: ORAS,
    versionArgs: ['version'],
    oldest: '1.2.0',
    download({ os, arch }) {
      const files = `https://github.com/oras-project/oras/releases/download/v${ORAS}/oras_${ORAS}`;
      return { url: `${files}_${os}_${arch}.tar.gz`, checksumsUrl: `${files}_checksums.txt`, member: 'oras' };
    },
  },
  // Each major version writes another format.
  cosign2: cosign('2.6.0'),
  cosign3: cosign('3.0.4'),
  weed: {
    name: 'weed',
    condaPackage: 'seaweedfs',
    version: '4.18',
    versionArgs: ['version'],
    oldest: '4.18',
    // Only conda-forge's build is used, as we know of no SHA-256 from its makers.
    download: () => undefined,
  },
  actionlint: {
    name: 'actionlint',
    condaPackage: 'actionlint',
    version: ACTIONLINT,
    versionArgs: ['-version'],
    oldest: ACTIONLINT,
    download({ os, arch }) {
      const files = `https://github.com/rhysd/actionlint/releases/download/v${ACTIONLINT}/actionlint_${ACTIONLINT}`;
      return { url: `${files}_${os}_${arch}.tar.gz`, checksumsUrl: `${files}_checksums.txt`, member: 'actionlint' };
    },
  },
  shellcheck: {
    name: 'shellcheck',
    condaPackage: 'shellcheck',
    version: '0.10.0',
    versionArgs: ['--version'],
    oldest: '0.9.0',
    // Its makers publish no checksums.
    download: () => undefined,
  },
};

/** What a fleet runs on. Only tests need the others, and each is installed when one first asks for it. */
export const PROGRAM_NAMES: readonly ProgramName[] = [
  'kube-apiserver',
  'kube-controller-manager',
  'etcd',
  'helm',
  'kustomize',
  'crane',
];

/** Whether the first version in a program's output is `oldest` or later, within the same major version. */
export function versionFits(output: string, oldest: string): boolean {
  const [major, minor = 0, patch = 0] = /\d+\.\d+(\.\d+)?/.exec(output)?.[0].split('.').map(Number) ?? [];
  const [wantedMajor, wantedMinor = 0, wantedPatch = 0] = oldest.split('.').map(Number);
  return major === wantedMajor && (minor > wantedMinor || (minor === wantedMinor && patch >= wantedPatch));
}
