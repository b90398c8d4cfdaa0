import { copyOfName, type ObjectNames } from './record.ts';

const VERSION = /^\/(?:api|apis\/([^/?]*))\/v\d[^/?]*(?:\/watch(?![^/?]))?/;
/** `namespaces/N/status` is a part of the Namespace, and no resource in it. */
const NAMESPACE = /(?:\/namespaces\/([^/?]*)(?=\/(?!(?:status|finalize)(?![^/?]))))?/;
const SEGMENT = /(?:\/([^/?]*))?/;
const PATH = new RegExp(VERSION.source + NAMESPACE.source + SEGMENT.source.repeat(3));

export function qualified(resource: string, group: string): string {
  return resource && group ? `${resource}.${group}` : resource;
}

/** A path such as `/readyz` names no object. */
export function objectOfUri(uri: string): ObjectNames {
  const [, group = '', namespace = '', resource = '', name = '', subresource = ''] = PATH.exec(uri) ?? [];
  return {
    resource: copyOfName(qualified(resource, group)),
    subresource: subresource && copyOfName(subresource),
    namespace: namespace && copyOfName(namespace),
    name: name && copyOfName(name),
  };
}

/** From GKE's `core/v1/namespaces/N/pods/X/status`. */
export function objectOfResourceName(resourceName: string): ObjectNames {
  return objectOfUri(resourceName.startsWith('core/') ? resourceName.replace('core', '/api') : `/apis/${resourceName}`);
}
