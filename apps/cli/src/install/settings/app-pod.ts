import type { KubeObject } from '@beachhead/core';

export interface Variable {
  name: string;
  value?: string;
  valueFrom?: object;
}

export type Amounts = Record<string, string>;

export interface Container {
  name: string;
  image: string;
  args?: string[];
  env?: Variable[];
  envFrom?: object[];
  resources?: { requests?: Amounts; limits?: Amounts };
  securityContext?: Record<string, unknown>;
}

export interface DeploymentSpec {
  replicas?: number;
  template: {
    metadata?: { annotations?: Record<string, string> };
    spec: { containers: Container[]; imagePullSecrets?: { name: string }[]; securityContext?: Record<string, unknown> };
  };
}

export type AppDeployment = KubeObject & { spec?: DeploymentSpec };

/** The path to a field. A step into a list names the item. */
export type FieldPath = (string | { name: string })[];

export const POD: FieldPath = ['spec', 'template', 'spec'];

export function containerPath(app: string): FieldPath {
  return [...POD, 'containers', { name: app }];
}

export function containerIn(spec: DeploymentSpec | undefined, app: string): Container | undefined {
  return spec?.template.spec.containers.find(({ name }) => name === app);
}
