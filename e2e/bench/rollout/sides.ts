export type HelmSide = 'default-helm' | 'tuned-helm';
export type Side = 'beachhead' | HelmSide | 'floor';

/** As `--side` names them, and as the report does. */
export const SIDES: Record<Side, string> = {
  beachhead: 'Beachhead',
  'default-helm': 'default helm',
  'tuned-helm': 'tuned helm',
  floor: 'floor',
};

export function isHelm(side: Side): side is HelmSide {
  return side.endsWith('-helm');
}
