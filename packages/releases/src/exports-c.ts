export { accessOfEntry } from './charts/repository-chart.ts';
export { type Adoption, type InstalledRelease, installedReleasesOn, rehearseAdoption } from './preview/adoption.ts';
