import type { ConnectionFlags, Target } from './target.ts';

/** Tokens and passwords are left out. */
const REPEATED = [
  ...['kubeconfig', 'context', 'cluster', 'server', 'tlsServerName', 'certificateAuthority', 'insecureSkipTlsVerify'],
  ...['user', 'clientCertificate', 'clientKey', 'as', 'asUid', 'asGroup', 'asUserExtra'],
];

/**
 * The flags that aim a command at the same cluster, as the same user, in any terminal. A pod and a log (which has no
 * `target`) have no context, so their commands fail until the reader names one, and never reach the current one.
 */
export function targetFlags(flags: ConnectionFlags, target?: Target): string[] {
  const placeholder = flags.server || flags.cluster ? undefined : 'YOUR-CONTEXT';
  const context = target?.context ?? flags.context ?? placeholder;
  const server = flags.server?.replace(/(^|\/\/)[^/]*@/, '$1');
  const values: Record<string, unknown> = { ...flags, context, server };
  return REPEATED.flatMap((key) =>
    [values[key] || []].flat().map((value) => `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}=${value}`),
  );
}
