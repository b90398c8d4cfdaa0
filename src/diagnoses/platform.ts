/** Who runs the control plane. It decides what a figure means, and which fixes are open to the user. */
export type Platform = 'eks' | 'unknown';

export function platformOf(serverVersion: string | null): Platform {
  return serverVersion?.includes('-eks-') ? 'eks' : 'unknown';
}
