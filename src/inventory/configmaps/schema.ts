import { CONFIGMAP_KEY, CONFIGMAP_WORD, type Fields, FREE_TEXT_KEY, isFields } from './any-object.ts';

/** Maps that hold labels or quantities, and no names of objects. */
const PLAIN_MAP = /(?:labels|annotations|selector|limits|requests)$/i;

interface SchemaReading {
  /** Whether `searchAnyObject` could find a ConfigMap's name in an object of this kind. */
  couldName: boolean;
  /** Fields whose description, not their name, says that they name one. */
  describedKeys: Set<string>;
}

const propertiesOf = (node: Fields): Fields => (isFields(node.properties) ? node.properties : {});

/** Such as `{kind, name}`, unless the kinds are spelt out. */
function isOpenReference(properties: Fields): boolean {
  const open = ['kind', 'type', 'resource'].some((key) => isFields(properties[key]) && !properties[key].enum);
  return open && Object.keys(properties).some((key) => /name$/i.test(key));
}

function isDescribedAsName(node: Fields): boolean {
  const item = isFields(node.items) ? node.items : node;
  const { name } = propertiesOf(item);
  if (item.type !== 'string' && !isFields(name)) return false;
  return [node, item, name].some((part) => isFields(part) && CONFIGMAP_WORD.test(String(part.description)));
}

/** Reads the OpenAPI schema of a custom kind. */
export function readSchema(schema: unknown): SchemaReading {
  const reading: SchemaReading = { couldName: false, describedKeys: new Set() };
  const stack: [string, unknown][] = [['', schema]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [key, node] = next;
    if (!isFields(node)) continue;
    const properties = propertiesOf(node);
    // Every `name` would be taken for one, so the object around it stands for it.
    const described = key !== 'name' && key !== '' && isDescribedAsName(node);
    if (described) reading.describedKeys.add(key);
    reading.couldName ||=
      described ||
      CONFIGMAP_KEY.test(key) ||
      FREE_TEXT_KEY.test(key) ||
      Boolean(node['x-kubernetes-preserve-unknown-fields'] || node['x-kubernetes-embedded-resource']) ||
      (Boolean(node.additionalProperties) && !PLAIN_MAP.test(key)) ||
      (Array.isArray(node.enum) && node.enum.some((item) => CONFIGMAP_WORD.test(String(item)))) ||
      isOpenReference(properties);
    for (const child of Object.entries(properties)) stack.push(child);
    stack.push([key, node.items], [key, node.additionalProperties]);
  }
  return reading;
}
