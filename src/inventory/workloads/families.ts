import { groupBy } from '../../collections.ts';

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
// A number, the vowel-less alphabet of generateName and Kustomize, a hash, or letters and digits in turn.
const GENERATED = /^(?:\d+|[b-df-hj-np-tv-xz\d]{5,}|(?=.*\d)[\da-f]{4,}|(?=.{5})[a-z]*\d+[a-z]+\d[a-z\d]*)$/;
const NUMBERED_WORD = /^([a-z]{3,})\d+$/;
/** This many names that differ only in their last part are a family, whatever that part looks like. */
const LEAST_SIBLINGS = 5;

export interface Named {
  namespace: string;
  name: string;
}

interface Family<T> {
  namespace: string;
  /** A glob such as `export-*`, or the name of the only member. */
  pattern: string;
  members: T[];
}

function patternOf(name: string): string {
  return name
    .replace(UUID, '*')
    .replace(/[a-z\d]+/g, (part, at: number) =>
      at > 0 && GENERATED.test(part) ? '*' : part.replace(NUMBERED_WORD, '$1*'),
    )
    .replace(/\*(?:[-.]\*)+/g, '*');
}

/** Groups objects by namespace and by their names less the generated parts. The largest family comes first. */
export function familiesOf<T extends Named>(items: Iterable<T>): Family<T>[] {
  const families: Family<T>[] = [];
  for (const [namespace, neighbours] of groupBy(items, (item) => item.namespace)) {
    const byPattern = groupBy(neighbours, ({ name }) => patternOf(name));
    const singles = [...byPattern.values()].flatMap((members) => (members.length === 1 ? members : []));
    for (const [pattern, members] of byPattern) if (members.length === 1) byPattern.delete(pattern);
    for (const [pattern, members] of groupBy(singles, ({ name }) => name.replace(/-[^-]+$/, '-*'))) {
      const family = byPattern.get(pattern);
      if (family || members.length >= LEAST_SIBLINGS) byPattern.set(pattern, members.concat(family ?? []));
      else for (const member of members) byPattern.set(member.name, [member]);
    }
    for (const [pattern, members] of byPattern) families.push({ namespace, pattern, members });
  }
  return families.sort((a, b) => b.members.length - a.members.length);
}
