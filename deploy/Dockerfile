# One target for each app. `npm run images` builds them, from the root of the repository.
ARG NODE_IMAGE=node:22-bookworm-slim

# The bundles are plain JavaScript, so one build serves every platform.
FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS bundles
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts && npm run build --workspaces --if-present

# Leaves helm and kustomize in /download.
FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS helm
ARG TARGETARCH
ARG HELM_VERSION=4.2.0
ARG HELM_ARCHIVE=helm-v${HELM_VERSION}-linux-${TARGETARCH}.tar.gz
ARG KUSTOMIZE_VERSION=5.8.1
ARG KUSTOMIZE_RELEASE=https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize/v${KUSTOMIZE_VERSION}
ARG KUSTOMIZE_ARCHIVE=kustomize_v${KUSTOMIZE_VERSION}_linux_${TARGETARCH}.tar.gz
WORKDIR /archives
ADD https://get.helm.sh/${HELM_ARCHIVE} https://get.helm.sh/${HELM_ARCHIVE}.sha256sum ./
ADD ${KUSTOMIZE_RELEASE}/${KUSTOMIZE_ARCHIVE} ${KUSTOMIZE_RELEASE}/checksums.txt ./
RUN sha256sum --check --strict ${HELM_ARCHIVE}.sha256sum \
  && sha256sum --check --strict --ignore-missing checksums.txt \
  && mkdir /download \
  && tar --extract --no-same-owner -C /download --strip-components=1 --file ${HELM_ARCHIVE} linux-${TARGETARCH}/helm \
  && tar --extract --no-same-owner -C /download --file ${KUSTOMIZE_ARCHIVE} kustomize

FROM ${NODE_IMAGE} AS runtime
# As process 1, Node would lose a SIGTERM that comes while it starts, and so be killed later with its Lease in hand.
# Nor would it reap the helpers of a git that was killed.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends tini \
  && rm -rf /var/lib/apt/lists/*
USER 65532:65532
ENTRYPOINT ["tini", "--", "node", "/app/main.mjs"]

FROM runtime AS source-fetcher
USER root
# ssh refuses to run for a user that passwd lacks.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
  && rm -rf /var/lib/apt/lists/* \
  && echo 'beachhead:x:65532:65532::/nonexistent:/usr/sbin/nologin' >> /etc/passwd
USER 65532:65532
COPY --from=bundles /src/dist/beachhead-source-fetcher.js /app/main.mjs

FROM runtime AS template-resolver
COPY --from=bundles /src/dist/beachhead-template-resolver.js /app/main.mjs

FROM runtime AS profile-generator
COPY --from=bundles /src/dist/beachhead-profile-generator.js /app/main.mjs

FROM runtime AS chart-registry
COPY --from=bundles /src/dist/beachhead-chart-registry.js /app/main.mjs

FROM runtime AS agent-manager
COPY --from=bundles /src/dist/beachhead-agent-manager.js /app/main.mjs

FROM runtime AS runtime-with-helm
USER root
# util-linux has setpriv, which ends helm with its parent.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates util-linux \
  && rm -rf /var/lib/apt/lists/*
USER 65532:65532
COPY --from=helm /download/ /usr/local/bin/

FROM runtime-with-helm AS profile-deployer
COPY --from=bundles /src/dist/beachhead-profile-deployer.js /app/main.mjs

FROM runtime-with-helm AS agent
COPY --from=bundles /src/dist/beachhead-agent.js /app/main.mjs

FROM runtime-with-helm AS chart-operator
COPY --from=bundles /src/dist/beachhead-chart-operator.js /app/main.mjs
