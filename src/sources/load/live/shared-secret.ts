import { compact, groupBy } from '../../../collections.ts';
import type { ObjectName, SharedSecret } from '../busy-resource.ts';

/** How custom resources name a Secret: `secretName`, or the `name` in a `secretRef` or `writeConnectionSecretToRef`. */
const SECRET_FIELD = /secret(?:Name|\w*Ref\.name)$/i;
const OBJECT_NAME = /^[a-z\d][a-z\d.-]{0,252}$/;

interface Reference {
  field: string;
  secret: string;
}

/** The least deep first. Lists are left out: they hold what an object mounts or pulls with, and not what it makes. */
function referencesIn(value: unknown, field: string): Reference[] {
  if (typeof value === 'string')
    return SECRET_FIELD.test(field) && OBJECT_NAME.test(value) ? [{ field, secret: value }] : [];
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [];
  return Object.entries(value)
    .filter(([key]) => /^\w+$/.test(key))
    .flatMap(([key, child]) => referencesIn(child, `${field}.${key}`))
    .sort((a, b) => a.field.split('.').length - b.field.split('.').length);
}

/**
 * The Secret that several of these objects stand for. Only an object's least deep reference counts: a deeper one, such
 * as to a keystore's password, is to a Secret that it reads, and many may share that.
 */
export function sharedSecretOf(objects: readonly (ObjectName & { spec?: unknown })[]): SharedSecret | undefined {
  const claims = compact(
    objects.map(({ namespace, name, spec }) => {
      const [reference] = referencesIn(spec, 'spec');
      return namespace !== null && reference && { ...reference, namespace, owner: name };
    }),
  );
  const groups = groupBy(claims, ({ namespace, field, secret }) => `${namespace} ${field} ${secret}`);
  const shared = [...groups.values()].find((group) => group.length > 1) ?? [];
  const [first] = shared;
  const owners = shared.map(({ owner }) => owner).sort();
  return first && { namespace: first.namespace, name: first.secret, field: first.field, owners };
}
