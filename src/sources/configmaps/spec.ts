import type { CheckSpec, Permission } from '../contract.ts';

function list(group: string, resources: string[], purpose: string): Permission {
  return { group, resources, verbs: ['list'], purpose };
}

export const configmapsSpec: CheckSpec = {
  name: 'configmaps',
  title: 'ConfigMaps',
  summary: 'find ConfigMaps that nothing refers to',
  sees: ['configmaps-orphaned'],
  argument: { name: 'name', description: 'say why this one ConfigMap is in use, protected or orphaned' },
  examples: [
    ['configmaps', 'Sort every ConfigMap into in use, protected and orphaned'],
    ['configmaps settings -n shop', 'See what refers to one ConfigMap'],
  ],
  flags: [],
  turn: 'lists',
  permissions: [
    { urls: ['/metrics'], purpose: 'which custom kinds are empty' },
    list('', ['configmaps'], 'the ConfigMaps, as metadata'),
    list('', ['pods', 'podtemplates', 'replicationcontrollers', 'nodes'], 'references to ConfigMaps'),
    list(
      'apps',
      ['deployments', 'statefulsets', 'daemonsets', 'replicasets', 'controllerrevisions'],
      'references in templates',
    ),
    list('batch', ['jobs', 'cronjobs'], 'references in templates'),
    list('rbac.authorization.k8s.io', ['roles', 'clusterroles'], 'ConfigMaps granted by name'),
    list(
      'rbac.authorization.k8s.io',
      ['rolebindings', 'clusterrolebindings'],
      'which programs may fetch a ConfigMap by name',
    ),
    list('networking.k8s.io', ['ingresses', 'ingressclasses'], 'ConfigMaps named in annotations and parameters'),
    list(
      'admissionregistration.k8s.io',
      ['validatingadmissionpolicybindings', 'mutatingadmissionpolicybindings'],
      'ConfigMaps that are policy parameters',
    ),
    list('apiextensions.k8s.io', ['customresourcedefinitions'], 'which custom resources could name a ConfigMap'),
  ],
  load: async () => (await import('./check.ts')).configmapsCheck,
};
