import type { RequestRecord } from './record.ts';

const LONG_RUNNING_SUBRESOURCES = new Set(['attach', 'exec', 'log', 'portforward', 'proxy']);

/** Its length is the client's choice, and no measure of the server's work. */
export function isLongRunning({ verb, subresource, resource, uri }: RequestRecord): boolean {
  if (verb === 'watch' || verb === 'proxy') return true;
  return resource ? LONG_RUNNING_SUBRESOURCES.has(subresource) : uri.startsWith('/debug/pprof/');
}

/** A list or a watch, and not of one object. */
export function readsCollection({ verb, name, uri, resource }: RequestRecord): boolean {
  if ((verb !== 'list' && verb !== 'watch') || name || !resource) return false;
  return !/[?&]fieldSelector=[^&?]*metadata\.name(?:=|%3D)/i.test(uri);
}

/** The first page of a list, or a streaming list. */
export function startsFullRead({ verb, uri }: RequestRecord): boolean {
  return verb === 'watch' ? /[?&]sendInitialEvents=(?:true|1)/i.test(uri) : !/[?&]continue=[^&]/.test(uri);
}

/** The watch cache serves version 0 whole, whatever the limit. */
export function isUnpaged({ uri }: RequestRecord): boolean {
  return uri !== '' && (!/[?&]limit=[1-9]/.test(uri) || /[?&]resourceVersion=0(?:&|$)/.test(uri));
}

/** Such as `pods/status`, or a path without its query. */
export function targetOf({ resource, subresource, uri }: RequestRecord): string {
  if (!resource) return uri.split(/[?#]/, 1)[0] ?? '';
  return subresource ? `${resource}/${subresource}` : resource;
}

export const isForOneObject = (verb: string): boolean => ['get', 'create', 'update', 'patch', 'delete'].includes(verb);

export const isWrite = ({ verb }: RequestRecord): boolean => ['create', 'update', 'patch'].includes(verb);

export const isEvents = (resource: string): boolean => resource === 'events' || resource === 'events.events.k8s.io';

/** In microseconds; 0 where the log does not say. */
export const durationOf = ({ micros, shares }: RequestRecord): number => micros ?? shares?.total ?? 0;
