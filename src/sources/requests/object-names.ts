import { copyOfName, type ObjectNames } from './record.ts';

const NAMESPACE_SUBRESOURCES = ['status', 'finalize'];
const MAX_SEGMENTS = 9;

export function qualified(resource: string, group: string): string {
  return resource && group ? `${resource}.${group}` : resource;
}

/** A path such as `/readyz` names no object. */
export function objectOfUri(uri: string): ObjectNames {
  const [, root, ...rest] = (uri.split('?', 1)[0] ?? '').split('/', MAX_SEGMENTS);
  if (root === 'api') return objectOf(['', ...rest]);
  return objectOf(root === 'apis' ? rest : []);
}

/** From GKE's `core/v1/namespaces/N/pods/X/status`. */
export function objectOfResourceName(resourceName: string): ObjectNames {
  const [group = '', ...rest] = resourceName.split('/', MAX_SEGMENTS);
  return objectOf([group === 'core' ? '' : group, ...rest]);
}

function objectOf(segments: readonly string[]): ObjectNames {
  const [group = '', version = '', ...rest] = segments.map(copyOfName);
  const path = /^v\d/.test(version) ? rest.slice(rest[0] === 'watch' ? 1 : 0) : [];
  const isNamespaced = path[0] === 'namespaces' && path.length > 2 && !NAMESPACE_SUBRESOURCES.includes(path[2] ?? '');
  const [resource = '', name = '', subresource = ''] = isNamespaced ? path.slice(2) : path;
  return { resource: qualified(resource, group), subresource, namespace: isNamespaced ? (path[1] ?? '') : '', name };
}
