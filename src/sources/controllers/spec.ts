import type { CheckSpec } from '../contract.ts';

export const controllersSpec: CheckSpec = {
  name: 'controllers',
  title: 'Controllers',
  summary: 'find a dead controller manager, stuck namespaces and dead conversion webhooks',
  sees: ['conversion-webhook-down', 'controller-manager-down', 'apiservice-down', 'namespace-stuck'],
  turn: 'lists',
  flags: [],
  examples: [
    ['controllers', 'Why is nothing cleaned up, replaced or deleted?'],
    ['controllers -n old-team', 'What keeps this namespace Terminating?'],
  ],
  permissions: [
    { group: 'coordination.k8s.io', resources: ['leases'], verbs: ['list'], purpose: "the controller manager's Lease" },
    { group: '', resources: ['events'], verbs: ['list'], purpose: 'how often it changed hands' },
    { group: '', resources: ['namespaces'], verbs: ['list'], purpose: 'those that are Terminating' },
    {
      group: 'apiextensions.k8s.io',
      resources: ['customresourcedefinitions'],
      verbs: ['list'],
      purpose: 'which kinds convert by webhook',
    },
    {
      group: 'apiregistration.k8s.io',
      resources: ['apiservices'],
      verbs: ['list'],
      purpose: 'why an API that holds a namespace is down',
    },
    { urls: ['/metrics'], purpose: 'conversions that fail' },
  ],
  load: async () => (await import('./check.ts')).controllersCheck,
};
