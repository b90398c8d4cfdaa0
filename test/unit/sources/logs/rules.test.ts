import { expect, it } from 'vitest';
import { cuesOf } from '../../../../src/sources/logs/read/cues.ts';
import { Prefilter } from '../../../../src/sources/logs/read/prefilter.ts';
import { RULES } from '../../../../src/sources/logs/rules/list.ts';

it('takes from a pattern the phrases that every match has, and refuses one without', () => {
  expect(cuesOf(/(?:Lost leader|changed leader) \d{1,9}(?: at some later term)?|etcd\.service/)).toEqual([
    'lost leader',
    'changed leader',
    'etcd.service',
  ]);
  expect(() => cuesOf(/a long phrase|EOF(?=a long phrase)/)).toThrow('plain characters');
});

it('finds every phrase at every alignment, in any case', () => {
  const prefilter = new Prefilter(RULES, Buffer.alloc(0));
  for (const rule of RULES)
    for (const cue of cuesOf(rule.pattern))
      for (const padding of ['', '.', '..', '...']) {
        const found = [];
        prefilter.search(Buffer.from(padding + cue.toUpperCase()), (one) => found.push(one));
        expect(found.includes(rule), cue).toBe(true);
      }
});

it('has no pattern with an unbounded repetition, so that time stays linear', () => {
  const isUnbounded = ({ pattern }) => /[*+]|,\}/.test(pattern.source.replace(/\\.|\[(?:\\.|[^\]\\])*\]/g, ''));
  expect(RULES.filter(isUnbounded)).toEqual([]);
});
