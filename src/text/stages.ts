/** The parts of a request's time in the API server, in the order in which a report breaks ties. */
export const STAGES = [
  'queue',
  'authentication',
  'authorization',
  'admission',
  'conversion',
  'storage',
  'encryption',
  'cache',
  'response',
  'other',
] as const;

export type Stage = (typeof STAGES)[number];
