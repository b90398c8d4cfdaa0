import type { CheckSpec } from '../contract.ts';
import { ETCD_QUOTA } from '../etcd-quota.ts';

export const storageSpec: CheckSpec = {
  name: 'storage',
  title: 'Storage',
  summary: 'find what fills etcd, of any kind, and who made it',
  sees: ['etcd-full', 'object-pile', 'crd-count-high'],
  argument: { name: 'resource', description: 'break this resource down, such as pods or reports.scan.example.com' },
  turn: 'lists',
  flags: [{ syntax: '--secrets', description: "list the metadata of Secrets, to count Helm's revisions" }, ETCD_QUOTA],
  examples: [
    ['storage --etcd-quota 8Gi', 'What takes the space, and how long until it runs out?'],
    ['storage events', 'Where they are, who makes them, and how fast they grow'],
    ['storage --secrets', "Include Helm's release history"],
  ],
  permissions: [
    { urls: ['/metrics'], purpose: 'the count and size of each resource' },
    {
      group: 'apiextensions.k8s.io',
      resources: ['customresourcedefinitions'],
      verbs: ['list'],
      purpose: 'which groups bring the most kinds',
    },
    {
      group: '',
      resources: ['events', 'namespaces', 'pods'],
      verbs: ['list'],
      purpose: 'break a pile down; other kinds need list too',
    },
    { group: '', resources: ['secrets'], verbs: ['list'], purpose: "Helm's revisions", secrets: true },
  ],
  load: async () => (await import('./check.ts')).storageCheck,
};
